import { cpSync, existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { $ } from 'bun';
import type { Agent } from '../agent.ts';
import { atMost, type Benchmark } from '../benchmark.ts';
import { storeSession } from '../stored-session.ts';
import { timeResume } from './resume.ts';
import { storeIndex, timeSearch } from './search.ts';
import { step } from './step.ts';

interface Data {
  unit: string;
  usualSize: number;
  /** Fills a clear data folder. */
  store(dataDir: string, project: string, size: number): void | Promise<void>;
  /** A run adds to it, so each run gets a new copy. */
  grows?: boolean;
}

const SESSION: Data = {
  unit: 'messages',
  usualSize: 1000,
  store: storeSession,
  grows: true,
};

const INDEX: Data = {
  unit: 'chunks',
  usualSize: 10_000,
  store: (dataDir, _, size) => storeIndex(dataDir, size),
};

export const VAULT: readonly Benchmark[] = [
  ...rows('vault-step', 'a step after', SESSION, step.measure),
  ...rows('vault-resume', 'resuming', SESSION, timeResume),
  ...rows('vault-search', 'a keyword search of', INDEX, (agent) =>
    timeSearch(agent, false),
  ),
  ...rows('vault-fused', 'a fused search of', INDEX, (agent) =>
    timeSearch(agent, true),
  ),
];

/** How much longer `time` takes in a vault, at the usual size and at ten times that. */
function rows(
  name: string,
  work: string,
  data: Data,
  time: (agent: Agent) => Promise<number>,
): Benchmark[] {
  return [1, 10].map((times) => {
    const size = times * data.usualSize;
    return {
      name: times === 1 ? name : `${name}-${times}x`,
      title: `What a vault adds to ${work} ${size.toLocaleString('en-US')} ${data.unit}, %`,
      rounds: 21,
      alone: true,
      target: atMost(25),
      async measure(agent) {
        const home = join(agent.home, `vault-${size}-${data.unit}`);
        if (!existsSync(home)) await storeBoth({ ...agent, home }, data, size);
        const clear = await time(
          await withData({ ...agent, home }, data, 'clear'),
        );
        const sealed = await time(
          await withData({ ...agent, home }, data, 'sealed'),
        );
        return 100 * (sealed / clear - 1);
      },
    };
  });
}

async function storeBoth(
  { home, launch }: Agent,
  data: Data,
  size: number,
): Promise<void> {
  const [clear, sealed] = [join(home, 'clear'), join(home, 'sealed')];
  mkdirSync(clear, { recursive: true });
  await data.store(clear, join(home, 'project'), size);
  cpSync(clear, sealed, { recursive: true });
  const [executable] = launch('').argv;
  const env = {
    HOME: home,
    MINICODE_HOME: sealed,
    MINICODE_PASSPHRASE: 'for the benchmark',
  };
  await $`${executable} vault seal`.env(env).quiet();
  const key = await $`${executable} vault recovery-key`.env(env).text();
  await Bun.write(join(home, 'recovery-key'), key);
}

/** The recovery key opens a vault with no key derivation, which leaves that time out. */
async function withData(
  agent: Agent,
  { grows }: Data,
  kind: 'clear' | 'sealed',
): Promise<Agent> {
  const stored = join(agent.home, kind);
  const dataDir = grows ? join(agent.home, 'copy') : stored;
  if (grows) {
    rmSync(dataDir, { recursive: true, force: true });
    cpSync(stored, dataDir, { recursive: true });
  }
  const key = await Bun.file(join(agent.home, 'recovery-key')).text();
  const env = {
    MINICODE_HOME: dataDir,
    ...(kind === 'sealed' && { MINICODE_PASSPHRASE: key }),
  };
  return {
    ...agent,
    launch(modelUrl) {
      const launch = agent.launch(modelUrl);
      return {
        ...launch,
        argv: [...launch.argv, '-c'],
        env: { ...launch.env, ...env },
      };
    },
  };
}
