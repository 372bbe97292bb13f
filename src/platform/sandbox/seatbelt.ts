import { ancestors } from '../paths.ts';
import type { PathRule, Plan } from './plan.ts';

/** The profile for macOS's `sandbox-exec`, in which the last rule that matches decides. */
export function seatbeltProfile(
  { rules, proxyPort }: Plan,
  ports: readonly number[],
): string {
  const reachable = proxyPort ? [proxyPort, ...ports] : [];
  // Runtimes list each folder above their own, as they look for settings.
  const above = new Set(
    rules.flatMap(({ path, access }) =>
      access === 'hidden' ? [] : ancestors(path),
    ),
  );
  return `(version 1)
(deny default)
(allow process-exec process-fork file-read* sysctl-read pseudo-tty)
(allow ipc-posix-sem ipc-posix-shm user-preference-read)
(allow signal process-info* (target same-sandbox))
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-write-data file-ioctl
  (regex #"^/dev/(null|zero|ptmx|dtracehelper|stdout|stderr|fd/[0-9]+)$"))
(allow file-write* file-ioctl
  (require-all (regex #"^/dev/ttys[0-9]+") (extension "com.apple.sandbox.pty")))
${reachable.map((port) => `(allow network-outbound (remote ip "localhost:${port}"))`).join('\n')}
${rules.map(profileLines).join('\n')}
${[...above].map((path) => `(allow file-read-data (literal ${JSON.stringify(path)}))`).join('\n')}`;
}

function profileLines({ path, access }: PathRule): string {
  const where = `(subpath ${JSON.stringify(path)})`;
  if (access === 'link') return '';
  if (access === 'hidden') return `(deny file-read-data file-write* ${where})`;
  return access === 'read'
    ? `(allow file-read-data ${where})\n(deny file-write* ${where})`
    : `(allow file-read-data file-write* network-bind network-outbound ${where})`;
}
