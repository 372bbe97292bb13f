import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../root.ts';
import { type ModelRequest, toolResults } from './job.ts';

const TIME_LIMIT_MS = 120_000;

export interface Check {
  name: string;
  /** How to get what the check needs, if this machine lacks it. */
  lacks?: string | false;
  /** Throws on a fault. */
  run(lab: Lab): Promise<void>;
}

export type Variables = Record<string, string>;

export function assert(holds: unknown, fault: string): asserts holds {
  if (!holds) throw new Error(fault);
}

/** Resolves to the output, and throws if the program fails. */
export async function execute(
  argv: string[],
  cwd: string,
  env: Variables = {},
): Promise<string> {
  const child = Bun.spawn(argv, {
    cwd,
    env: { PATH: '/usr/bin:/bin', ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: TIME_LIMIT_MS,
    killSignal: 'SIGKILL',
  });
  const [output, errors, code] = await Promise.all([
    child.stdout.text(),
    child.stderr.text(),
    child.exited,
  ]);
  assert(code === 0, `exit code ${code}\n${output}${errors}`);
  return output;
}

/** Serves `script` while `run` runs, and resolves to the requests. */
export async function withModel(
  script: unknown[],
  run: (env: Variables) => Promise<unknown>,
): Promise<ModelRequest[]> {
  // Tests have no annotations, and `require` keeps them from the type checker.
  const { startModelServer } = require('../../test/support/model-server.ts');
  using server = startModelServer(script);
  await run({ MINICODE_BASE_URL: server.url, MINICODE_MODEL: 'scripted' });
  const requests: ModelRequest[] = server.requests;
  assert(
    requests.length === script.length,
    `the run stopped early: ${toolResults(requests).join('\n')}`,
  );
  return requests;
}

/** A scratch folder, with the builds that the checks share. */
export class Lab {
  private readonly built = new Set<string>();

  constructor(readonly root: string) {}

  async build(target: string): Promise<string> {
    const folder = join(this.root, target, '我的 U盘');
    if (!this.built.has(target)) {
      const compile = [process.execPath, join(ROOT, 'scripts/compile.ts')];
      await execute([...compile, '--target', target, '--out', folder], ROOT);
      this.built.add(target);
    }
    return folder;
  }

  project(files: Record<string, string> = {}): string {
    const folder = join(mkdtempSync(join(this.root, 'work-')), '我的 项目');
    mkdirSync(folder);
    for (const [name, text] of Object.entries(files)) {
      writeFileSync(join(folder, name), text);
    }
    return folder;
  }
}
