import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { outputOf } from './sandboxed.ts';
import type { Check } from './task.ts';

export function says(pattern: RegExp): Check {
  return async ({ answer }) => pattern.test(answer);
}

/** The file has exactly these bytes. */
export function holds(name: string, content: string | Uint8Array): Check {
  return ({ project }) =>
    Bun.file(join(project, name))
      .bytes()
      .then(
        (bytes) => Buffer.from(content).equals(bytes),
        () => false,
      );
}

export function lacks(name: string): Check {
  return async ({ project }) => !existsSync(join(project, name));
}

/** Output is compared, as a model's code could exit with 0 before any test. */
export function prints(command: string, expected: string): Check {
  return async ({ project }) =>
    (await outputOf(command, project)).trim() === expected;
}

/** As `prints`, for Python code that has no single quote. */
export function python(code: string, expected: string): Check {
  return prints(`python3 -B -c '${code}'`, expected);
}
