import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Agent } from '../agent.ts';
import { atMost, type Benchmark } from '../benchmark.ts';
import { runAgent } from '../run.ts';

const FOLDERS = 1000;
const FILES_EACH = 50;

export const checkpoint: Benchmark = {
  name: 'checkpoint',
  title: 'What 50,000 files in git add to a turn that changes one, ms',
  rounds: 5,
  alone: true,
  target: atMost(300),
  obstacle: () => (Bun.which('git') ? undefined : 'it needs git'),
  measure: measureCheckpoint,
};

async function measureCheckpoint(agent: Agent): Promise<number> {
  // A home of its own, so that other benchmarks keep their small project.
  const large = { ...agent, home: join(agent.home, 'large') };
  const project = join(large.home, 'project');
  if (!existsSync(project)) makeRepository(project);
  const scenario = { commands: ['echo more >> log.txt'] };
  return (
    (await runAgent(large, scenario)).ms - (await runAgent(agent, scenario)).ms
  );
}

function makeRepository(cwd: string): void {
  for (let folder = 0; folder < FOLDERS; folder++) {
    const dir = join(cwd, `part-${folder}`);
    mkdirSync(dir, { recursive: true });
    for (let file = 0; file < FILES_EACH; file++) {
      writeFileSync(join(dir, `${file}.txt`), `File ${file} of a part.\n`);
    }
  }
  const git = [
    'git',
    '-c',
    'user.name=bench',
    '-c',
    'user.email=bench@localhost',
  ];
  for (const args of [['init'], ['add', '.'], ['commit', '-qm', 'Start']]) {
    const { success, stderr } = Bun.spawnSync([...git, ...args], { cwd });
    if (!success) throw new Error(stderr.toString());
  }
}
