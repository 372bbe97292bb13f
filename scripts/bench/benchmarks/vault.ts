import { cpSync, existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { $ } from 'bun';
import type { Agent } from '../agent.ts';
import { atMost, type Benchmark, median } from '../benchmark.ts';
import { writeFiles } from '../run.ts';
import { OUTPUT, storeSession } from '../stored-session.ts';
import { needsLinux, withUi } from '../ui.ts';
import { timeResume } from './resume.ts';
import { storeIndex, timeSearch } from './search.ts';
import { step, timeSteps } from './step.ts';

interface Data {
  unit: string;
  usualSize: number;
  /** Fills a clear data folder. */
  store(dataDir: string, project: string, size: number): void | Promise<void>;
  /** A run adds to it, so each run gets a new copy. */
  grows?: boolean;
}

/** The dates say which session is the latest. */
const COPY = { recursive: true, preserveTimestamps: true };

const SESSION: Data = {
  unit: 'messages',
  usualSize: 1000,
  store: storeSession,
  grows: true,
};

/** A hook is given the session's log in clear. */
const HOOKED: Data = {
  ...SESSION,
  unit: 'messages, with a hook',
  async store(dataDir, project, size) {
    storeSession(dataDir, project, size);
    const hooks = {
      PreToolUse: [{ hooks: [{ type: 'command', command: ':' }] }],
    };
    await writeFiles(dataDir, { 'config.json': JSON.stringify({ hooks }) });
  },
};

/** With a skill for each 100 messages, a memory for each 50, and an older session for each 20. */
const FURNISHED: Data = {
  ...SESSION,
  unit: 'messages, among other data',
  async store(dataDir, project, size) {
    for (let n = 0; n < size / 20; n++) storeSession(dataDir, project, 4);
    storeSession(dataDir, project, size);
    const files: Record<string, string> = { 'AGENT.md': 'Answer briefly.\n' };
    for (let n = 0; n < size / 50; n++)
      files[`memory/${n}.md`] = `The service ${n} listens on port ${8000 + n}.`;
    for (let n = 0; n < size / 100; n++) {
      const head = `---\ndescription: Deploy the service ${n}\n---\n`;
      files[`skills/deploy-${n}/SKILL.md`] = head + OUTPUT;
      files[`skills/deploy-${n}/run.sh`] = '#!/bin/sh\n';
    }
    await writeFiles(dataDir, files);
  },
};

const INDEX: Data = {
  unit: 'chunks',
  usualSize: 10_000,
  store: (dataDir, _, size) => storeIndex(dataDir, size),
};

export const VAULT: readonly Benchmark[] = [
  ...rows('vault-step', 'a step after', SESSION, step.measure),
  ...rows('vault-hook', 'the median step after', HOOKED, async (agent) =>
    median(await timeSteps(agent)),
  ),
  ...rows('vault-resume', 'resuming', SESSION, timeResume),
  ...rows('vault-furnished', 'resuming', FURNISHED, timeResume),
  ...rows('vault-ui', 'the terminal UI on', SESSION, (agent) =>
    withUi(agent, async ({ readyMs }) => readyMs),
  ).map((row) => ({ ...row, obstacle: needsLinux })),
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
        const home = join(
          agent.home,
          `vault-${size}-${data.unit.replace(/\W+/g, '-')}`,
        );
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
  agent: Agent,
  data: Data,
  size: number,
): Promise<void> {
  const { home, launch } = agent;
  const [clear, sealed] = [join(home, 'clear'), join(home, 'sealed')];
  mkdirSync(clear, { recursive: true });
  await data.store(clear, join(home, 'project'), size);
  cpSync(clear, sealed, COPY);
  const [executable] = launch('').argv;
  const env = {
    HOME: home,
    MINICODE_HOME: sealed,
    MINICODE_PASSPHRASE: 'for the benchmark',
  };
  await $`${executable} vault seal`.env(env).quiet();
  const key = await $`${executable} vault recovery-key`.env(env).text();
  await Bun.write(join(home, 'recovery-key'), key);
  if (!data.grows) return;
  // The first run makes the memories' index, and a snapshot of the sealed log.
  for (const kind of ['clear', 'sealed'] as const)
    await timeResume(await withData(agent, { ...data, grows: false }, kind));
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
    cpSync(stored, dataDir, COPY);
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
        interactive: [...launch.interactive, '-c'],
        env: { ...launch.env, ...env },
      };
    },
  };
}
