import {
  cpSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  symlinkSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { makeTempDir } from '../../src/platform/temp.ts';
import type { LlamaFiles } from './llama-server.ts';

/** A copy of the green folder, with the model and its server. Returns its executable. */
export function makeStick(
  executable: string,
  { program, model }: LlamaFiles,
): string {
  const stick = makeTempDir('stick');
  cpSync(dirname(executable), stick, {
    recursive: true,
    filter: (path) => path !== join(dirname(executable), 'data'),
  });
  const vendor = join(
    stick,
    `vendor/llama.cpp/${process.platform}-${process.arch}`,
  );
  cpSync(realpathSync(program), join(vendor, 'llama-server'));
  for (const library of librariesOf(program))
    symlinkSync(library, join(vendor, basename(library)));
  mkdirSync(join(stick, 'models'), { recursive: true });
  symlinkSync(resolve(model), join(stick, 'models', basename(model)));
  return join(stick, basename(executable));
}

/** A green folder with its own model and server answers, with no server configured. */
export async function testStick(
  executable: string,
  files: LlamaFiles,
): Promise<number> {
  const prompt = 'What is the capital of France? Answer in one word.';
  const child = Bun.spawn([makeStick(executable, files), '-p', prompt], {
    cwd: makeTempDir('project'),
    env: {
      PATH: '/usr/bin:/bin',
      HOME: makeTempDir('home'),
      LLAMA_ARG_THREADS: process.env.LLAMA_ARG_THREADS,
    },
    stderr: 'inherit',
  });
  const answer = (await child.stdout.text()).trim();
  // The stick is on trial here, not what a small model knows.
  const passed = (await child.exited) === 0 && answer !== '';
  console.log(`${passed ? 'PASS' : 'FAIL'}: the stick answered "${answer}"`);
  return passed ? 0 : 1;
}

/** Its own, and their neighbours, which some of them load while running. */
function librariesOf(program: string): string[] {
  const listing = Bun.spawnSync(['ldd', program]).stdout.toString();
  const linked = listing.match(/(?<==> )\/(?!lib|usr\/lib).*(?= \()/g) ?? [];
  return [...new Set(linked.map(dirname))].flatMap((folder) =>
    readdirSync(folder)
      .filter((name) => name.includes('.so'))
      .map((name) => join(folder, name)),
  );
}
