import { availableParallelism, cpus, loadavg } from 'node:os';
import { makeTempDir } from '../../src/platform/temp.ts';
import { type Agent, minicode } from './agent.ts';
import { type Benchmark, measureAll } from './benchmark.ts';
import { checkpoint } from './benchmarks/checkpoint.ts';
import { longRunMemory, longRunTime } from './benchmarks/long-run.ts';
import { memory } from './benchmarks/memory.ts';
import { oneShot } from './benchmarks/one-shot.ts';
import { request } from './benchmarks/request.ts';
import { resume } from './benchmarks/resume.ts';
import { sandboxedStep } from './benchmarks/sandboxed-step.ts';
import {
  fusedSearch,
  keywordSearch,
  searchMemory,
} from './benchmarks/search.ts';
import { serveMemory, serveStall } from './benchmarks/serve.ts';
import { step } from './benchmarks/step.ts';
import { team } from './benchmarks/team.ts';
import { uiIdleCpu, uiIdleMemory } from './benchmarks/ui-idle.ts';
import { uiKeyPress } from './benchmarks/ui-key-press.ts';
import { uiReady } from './benchmarks/ui-ready.ts';
import { workflow } from './benchmarks/workflow.ts';
import { pickByName, runScript, withCompiledOffline } from './launch.ts';
import { findPeers } from './peers.ts';
import { formatFigure, formatTable } from './table.ts';

const BENCHMARKS: readonly Benchmark[] = [
  oneShot,
  step,
  sandboxedStep,
  memory,
  request,
  checkpoint,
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
  const { target } = benchmark;
  const limit = target.limit(peers);
  if (limit === undefined) {
    return { cells: [...cells, target.text, 'no peer'], missed: false };
  }
  const holds = own <= limit;
  const goal = `≤ ${formatFigure(limit)} (${target.text})`;
  return { cells: [...cells, goal, holds ? 'yes' : 'NO'], missed: !holds };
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

await runScript(() => {
  const benchmarks = pickByName(BENCHMARKS, process.argv.slice(2));
  return withCompiledOffline((executable) => bench(executable, benchmarks));
});
