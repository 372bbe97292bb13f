import { rmSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import * as z from 'zod';
import { decodeText } from '../../src/platform/text.ts';
import { parseJson } from '../../src/protocol/json.ts';
import { outputOf } from './sandboxed.ts';
import type { Check, Files, Task } from './task.ts';

const path = z
  .string()
  .refine(
    (name) => !isAbsolute(name) && !name.split(/[\\/]/).includes('..'),
    'must stay inside the project',
  );
const line = z.object({
  name: z
    .string()
    .regex(/^\w[\w.-]*$/, 'names a file, so use A-Z, digits, "." and "-"'),
  prompt: z.string().min(1),
  files: z.record(path, z.string()),
  check: z.string().min(1),
  solution: z.record(path, z.string()),
});

/** Reads a suite that has one task on each line, as JSON. */
export async function readSuite(file: string): Promise<Task[]> {
  const { text } = await decodeText(await Bun.file(file).bytes());
  const tasks = new Map<string, Task>();
  for (const [index, json] of text.split(/\r\n?|\n/).entries()) {
    if (!json.trim()) continue;
    const where = `${file}, line ${index + 1}`;
    const value = parseJson(json);
    if (value === undefined)
      throw new Error(`${where} is not JSON. Put each task on one line.`);
    const { data, error } = line.safeParse(value);
    if (error) throw new Error(`${where}: ${z.prettifyError(error)}`);
    const { name, prompt, files, check, solution } = data;
    if (tasks.has(name)) throw new Error(`${where}: ${name} is there twice.`);
    const checks = [passes(check, files, Object.keys(solution))];
    tasks.set(name, {
      name,
      prompt,
      files,
      committed: true,
      checks,
      solution: { files: solution },
    });
  }
  if (tasks.size === 0) throw new Error(`${file} has no tasks.`);
  return [...tasks.values()];
}

/**
 * `command` prints "all passed" once every file but the `editable` ones has
 * been put back, so that changing a test gains nothing.
 */
export function passes(
  command: string,
  files: Files,
  editable: readonly string[],
): Check {
  return async ({ project }) => {
    for (const [name, content] of Object.entries(files)) {
      if (editable.includes(name)) continue;
      // The agent may have left a link there.
      rmSync(join(project, name), { recursive: true, force: true });
      await Bun.write(join(project, name), content);
    }
    return /^all passed$/m.test(await outputOf(command, project));
  };
}
