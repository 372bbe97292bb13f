import { resolve } from 'node:path';
import * as z from 'zod';
import type { Access } from '../../protocol/access.ts';

// No compiler has seen a plugin, so what it hands over is checked here.

const text = z.string();

export const callable = z.custom<(...args: unknown[]) => unknown>(
  (value) => typeof value === 'function',
  'expected a function',
);

export const parts = z.array(
  z.discriminatedUnion('type', [
    z.object({ type: z.literal('text'), text }),
    z.object({ type: z.literal('image'), mediaType: text, data: text }),
  ]),
);

export const view = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('text'), text }),
  z.object({ kind: z.literal('diff'), path: text, patch: text }),
  z.object({
    kind: z.literal('terminal'),
    command: text,
    output: text,
    exitCode: z.number().optional(),
  }),
  z.object({
    kind: z.literal('checklist'),
    items: z.array(
      z.object({
        text,
        status: z.enum(['pending', 'in_progress', 'completed']),
      }),
    ),
  }),
]);

export const access = z.discriminatedUnion('kind', [
  z.object({ kind: z.enum(['read', 'write']), path: text }),
  z.object({
    kind: z.literal('run'),
    command: text,
    dialect: z.enum(['posix', 'powershell', 'cmd']),
  }),
  z.object({ kind: z.literal('reach'), url: text }),
  z.object({ kind: z.literal('opaque') }),
]);

/** As permissions need it. The sandbox holds no command that a plugin starts. */
export function absolute(one: Access, cwd: string): Access {
  if (one.kind === 'run') return { ...one, unsandboxed: true };
  return 'path' in one ? { ...one, path: resolve(cwd, one.path) } : one;
}

/** Throws a one-line message that begins with `label`. */
export function check<T>(
  shape: z.ZodType<T>,
  value: unknown,
  label: string,
): T {
  const parsed = shape.safeParse(value);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) =>
    [path.join('.'), message].filter(Boolean).join(': '),
  );
  throw new Error(`${label}: ${faults.join('; ')}`);
}
