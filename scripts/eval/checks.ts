import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { makeTempDir } from '../../src/platform/temp.ts';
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

/** Throws where checks would fail through no fault of the model. */
export async function checkMachine(): Promise<void> {
  const project = join(makeTempDir('check'), 'project');
  mkdirSync(project);
  if (await python('print(6 * 7)', '42')({ project, answer: '' })) return;
  throw new Error('The checks need python3, and it does not run here.');
}
