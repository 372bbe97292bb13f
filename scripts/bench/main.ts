import { availableParallelism, cpus, loadavg } from 'node:os';
import { makeTempDir } from '../../src/platform/temp.ts';
import { type Agent, minicode } from './agent.ts';
import { type Benchmark, measureAll, type Target } from './benchmark.ts';
import { checkpoint, checkpointCosts } from './benchmarks/checkpoint.ts';
import { longRunMemory, longRunTime } from './benchmarks/long-run.ts';
import { memory } from './benchmarks/memory.ts';
import { oneShot, oneShotWithFiles } from './benchmarks/one-shot.ts';
import { OUTLINE } from './benchmarks/outline.ts';
import { request } from './benchmarks/request.ts';
import { resume } from './benchmarks/resume.ts';
import { sandboxedStep } from './benchmarks/sandboxed-step.ts';
import { SCALE } from './benchmarks/scale.ts';
import {
  fusedSearch,
  keywordSearch,
  searchMemory,
} from './benchmarks/search.ts';
import { serveMemory, serveStall } from './benchmarks/serve.ts';
import { step } from './benchmarks/step.ts';
import { team } from './benchmarks/team.ts';
import {
  uiIdleCpu,
  uiIdleMemory,
  uiSettlingCpu,
} from './benchmarks/ui-idle.ts';
import { uiKeyPress } from './benchmarks/ui-key-press.ts';
import { uiReady } from './benchmarks/ui-ready.ts';
import { VAULT } from './benchmarks/vault.ts';
import { workflow } from './benchmarks/workflow.ts';
import { pickByName, runScript, withCompiledOffline } from './launch.ts';
import { findPeers } from './peers.ts';
import { benchRealModel } from './real-model/main.ts';
import { formatFigure, formatTable } from './table.ts';

const BENCHMARKS: readonly Benchmark[] = [
  oneShot,
  oneShotWithFiles,
  step,
  sandboxedStep,
  memory,
  request,
  checkpoint,
  ...checkpointCosts,
  resume,
  longRunTime,
  longRunMemory,
  team,
  workflow,
  keywordSearch,
  fusedSearch,
  searchMemory,
  serveMemory,
  serveStall,
  uiReady,
  uiIdleMemory,
  uiSettlingCpu,
  uiIdleCpu,
  uiKeyPress,
];

interface Row {
  cells: string[];
  missed: boolean;
}

/** `agents` starts with minicode. */
async function measureRow(
  benchmark: Benchmark,
  agents: readonly Agent[],
): Promise<Row> {
  const figures = await measureAll(
    benchmark,
    benchmark.alone ? agents.slice(0, 1) : agents,
  );
  const [own = Number.NaN, ...peers] = figures;
  const cells = [
    benchmark.title,
    ...agents.map((_, at) =>
      figures[at] === undefined ? '' : formatFigure(figures[at]),
    ),
  ];
  const { target, goal } = benchmark;
  const needed = judge(target, own, peers);
  const missed = needed.verdict === 'NO';
  if (!goal) return { cells: [...cells, needed.text, needed.verdict], missed };
  const aimed = judge(goal, own, peers);
  const text = `${needed.text}; goal ${aimed.text}`;
  const verdict = `${needed.verdict}; goal: ${aimed.verdict.toLowerCase()}`;
  return { cells: [...cells, text, verdict], missed };
}

function judge(
  target: Target,
  own: number,
  peers: readonly number[],
): { text: string; verdict: 'yes' | 'NO' | 'no peer' } {
  const limit = target.limit(peers);
  if (limit === undefined) return { text: target.text, verdict: 'no peer' };
  return {
    text: `≤ ${formatFigure(limit)} (${target.text})`,
    verdict: own <= limit ? 'yes' : 'NO',
  };
}

async function bench(
  executable: string,
  benchmarks: readonly Benchmark[],
): Promise<number> {
  const agents = [minicode(executable, makeTempDir('bench')), ...findPeers()];
  const rows: Row[] = [];
  console.log(describeMachine());
  for (const benchmark of benchmarks) {
    const obstacle = benchmark.obstacle?.();
    if (obstacle) {
      console.error(`Skipping ${benchmark.name}: ${obstacle}.`);
      continue;
    }
    console.error(`Measuring ${benchmark.name}…`);
    rows.push(await measureRow(benchmark, agents));
  }
  const header = ['', ...agents.map(({ name }) => name), 'Target', 'Holds'];
  const body = rows.map(({ cells }) => cells);
  console.log(`\n${formatTable(header, body)}`);
  return rows.some(({ missed }) => missed) ? 1 : 0;
}

function describeMachine(): string {
  const system = `${process.platform} ${process.arch}`;
  const processor = `${availableParallelism()} cores of ${cpus()[0]?.model}`;
  return `${system}, ${processor}, load ${loadavg()[0]?.toFixed(1)}`;
}

/** These groups write up to gigabytes, so they run only when named. */
const GROUPS: ReadonlyMap<string, readonly Benchmark[]> = new Map([
  ['scale', SCALE],
  ['outline', OUTLINE],
  ['vault', VAULT],
]);

function choose(names: readonly string[]): readonly Benchmark[] {
  if (names.length === 0) return BENCHMARKS;
  const all = [BENCHMARKS, ...GROUPS.values()].flat();
  return names.flatMap((name) => GROUPS.get(name) ?? pickByName(all, [name]));
}

await runScript(() => {
  const names = process.argv.slice(2);
  if (names[0] === 'model')
    return benchRealModel(names.slice(1), describeMachine);
  const benchmarks = choose(names);
  return withCompiledOffline((executable) => bench(executable, benchmarks));
});
