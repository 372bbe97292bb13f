import { randomBytes } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import type { Agent } from '../agent.ts';
import { atMost, type Benchmark } from '../benchmark.ts';
import { runAgent } from '../run.ts';
import { memory, peakOf } from './memory.ts';

const FILES_EACH = 50;
const MIB = 1 << 20;
const APPEND = { commands: ['echo more >> log.txt'] };

const needsGit = (): string | undefined =>
  Bun.which('git') ? undefined : 'it needs git';

export const checkpoint: Benchmark = {
  name: 'checkpoint',
  title: 'What 50,000 files in git add to a turn that changes one, ms',
  rounds: 5,
  alone: true,
  target: atMost(300),
  obstacle: needsGit,
  measure: (agent) => addedTime(agent, withFiles(agent, 50_000)),
};

const firstCheckpoint: Benchmark = {
  name: 'first-checkpoint',
  title: 'What 20,000 files in git add to the first command, ms',
  rounds: 5,
  alone: true,
  target: atMost(625),
  obstacle: needsGit,
  measure: (agent) => addedTime(agent, afresh(withFiles(agent, 20_000))),
};

const checkpointMemory: Benchmark = {
  name: 'checkpoint-memory',
  title: 'Peak memory of the first command in 200,000 files, MiB',
  rounds: 1,
  alone: true,
  target: atMost(250),
  obstacle: () => needsGit() ?? memory.obstacle?.(),
  measure(agent) {
    const large = afresh(withFiles(agent, 200_000));
    return peakOf(large, (wrapper) => runAgent(large, { ...APPEND, wrapper }));
  },
};

const binariesInGit: Benchmark = {
  name: 'checkpoint-git-bytes',
  title: 'What 180 MiB of binaries in git add to the data folder, MiB',
  rounds: 1,
  alone: true,
  target: atMost(1),
  obstacle: needsGit,
  measure: (agent) =>
    addedBytes(
      afresh(
        inProject(agent, 'binaries', (cwd) => {
          for (let n = 0; n < 18; n++)
            writeFileSync(join(cwd, `${n}.bin`), randomBytes(10 * MIB));
          commitAll(cwd);
        }),
      ),
    ),
};

const changingFile: Benchmark = {
  name: 'checkpoint-turn-bytes',
  title: 'What a turn adds when a file of 100 MiB has grown, MiB',
  rounds: 3,
  alone: true,
  target: atMost(1),
  measure: (agent) =>
    addedBytes(
      inProject(agent, 'database', (cwd) =>
        writeFileSync(join(cwd, 'log.txt'), randomBytes(100 * MIB)),
      ),
    ),
};

export const checkpointCosts = [
  firstCheckpoint,
  checkpointMemory,
  binariesInGit,
  changingFile,
];

async function addedTime(small: Agent, large: Agent): Promise<number> {
  return (
    (await runAgent(large, APPEND)).ms - (await runAgent(small, APPEND)).ms
  );
}

/** A hard link to one of git's files takes no room. */
async function addedBytes(agent: Agent): Promise<number> {
  const stored = join(agent.home, 'projects');
  const size = (): number =>
    (existsSync(stored) ? readdirSync(stored, { recursive: true }) : [])
      .map((name) => statSync(join(stored, String(name))))
      .filter((stats) => stats.isFile() && stats.nlink === 1)
      .reduce((sum, stats) => sum + stats.size, 0);
  const before = size();
  await runAgent(agent, APPEND);
  return (size() - before) / MIB;
}

/** A home and data folder of its own, so that other benchmarks keep their small project. */
function inProject(
  agent: Agent,
  name: string,
  fill: (cwd: string) => void,
): Agent {
  const home = join(agent.home, name);
  const cwd = join(home, 'project');
  if (!existsSync(cwd)) {
    mkdirSync(cwd, { recursive: true });
    fill(cwd);
  }
  return {
    ...agent,
    home,
    launch(modelUrl) {
      const launch = agent.launch(modelUrl);
      return { ...launch, env: { ...launch.env, MINICODE_HOME: home } };
    },
  };
}

function afresh(agent: Agent): Agent {
  rmSync(join(agent.home, 'projects'), { recursive: true, force: true });
  return agent;
}

function withFiles(agent: Agent, count: number): Agent {
  return inProject(agent, `files-${count}`, (cwd) => {
    for (let n = 0; n < count; n++) {
      const dir = join(cwd, `part-${Math.floor(n / FILES_EACH)}`);
      if (n % FILES_EACH === 0) mkdirSync(dir);
      writeFileSync(join(dir, `${n}.txt`), `Line of file ${n}.\n`.repeat(40));
    }
    commitAll(cwd);
  });
}

/** Packed, as a clone is. */
function commitAll(cwd: string): void {
  const settings = [
    'user.name=bench',
    'user.email=bench@localhost',
    'gc.auto=0',
  ];
  const git = ['git', ...settings.flatMap((one) => ['-c', one])];
  for (const args of [
    ['init'],
    ['-c', 'core.bigFileThreshold=1', 'add', '.'],
    ['commit', '-qm', 'Start'],
    ['repack', '-adq', '--window=0'],
  ]) {
    const { success, stderr } = Bun.spawnSync([...git, ...args], { cwd });
    if (!success) throw new Error(stderr.toString());
  }
}
