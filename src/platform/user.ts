import { existsSync, readFileSync } from 'node:fs';

/** Who runs minicode. The system's own lookup is not used, since it may ask a directory server. */
export function userName(): string {
  const id = process.getuid?.();
  const known = existsSync('/etc/passwd')
    ? new RegExp(`^([^:\\n]+):[^:\\n]*:${id}:`, 'm').exec(
        readFileSync('/etc/passwd', 'utf8'),
      )?.[1]
    : undefined;
  const { USER, USERNAME } = process.env;
  return known ?? USER ?? USERNAME ?? `user ${id}`;
}
