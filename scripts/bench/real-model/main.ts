/**
 * `bun run bench model`: the waits that a user of a real local model feels.
 * contender.ts gives each agent the same server, and first-word.ts times its
 * starts. The tasks are run and judged as by `bun run eval`.
 */
import { parseArgs } from 'node:util';
import { aider } from '../../eval/agents/aider.ts';
import { minicode } from '../../eval/agents/minicode.ts';
import { pi } from '../../eval/agents/pi.ts';
import { attempt, type Worker } from '../../eval/evaluate.ts';
import { readSuite } from '../../eval/suite.ts';
import type { Task } from '../../eval/task.ts';
import { CODE } from '../../eval/tasks/code.ts';
import { findLlamaFiles } from '../../real-model/llama-server.ts';
import { makeStick } from '../../real-model/stick.ts';
import { pickByName, withCompiledOffline } from '../launch.ts';
import { formatFigure, formatTable } from '../table.ts';
import { type Contender, Workspace } from './contender.ts';
import {
  type Starts,
  timeRunningServer,
  timeServedStarts,
  timeStickStarts,
} from './first-word.ts';

interface Figures extends Starts {
  name: string;
  running: number;
  solved: number;
  /** The time of all tasks, over those solved. Infinite if none was. */
  perSolved: number;
}

const ROWS = [
  ['first', 'First word, very first start, s'],
  ['second', 'First word, second start, s'],
  ['resumed', 'First word, resumed start, s'],
  ['running', 'First word, server already running, s'],
  ['perSolved', 'Time for each solved task, s'],
] as const;

export async function benchRealModel(
  args: string[],
  describeMachine: () => string,
): Promise<number> {
  const { values } = parseArgs({
    args,
    options: {
      gguf: { type: 'string' },
      tasks: { type: 'string' },
      only: { type: 'string', multiple: true },
      count: { type: 'string' },
    },
  });
  const files = findLlamaFiles(values.gguf);
  if (values.count && !/^\d+$/.test(values.count))
    throw new Error('--count takes a whole number.');
  const suite = values.tasks ? await readSuite(values.tasks) : CODE;
  const tasks = suite.slice(0, Number(values.count ?? Infinity));
  return withCompiledOffline(async (executable) => {
    console.log(describeMachine());
    const own: Contender = {
      name: 'minicode',
      create: (terms) => minicode(executable, terms),
      resume: '--continue',
    };
    const peers: Contender[] = process.env.MINICODE_BENCH_PEERS
      ? [
          { name: 'aider', create: aider, resume: '--restore-chat-history' },
          { name: 'pi', create: pi, resume: '--continue' },
        ]
      : [];
    const all: Figures[] = [];
    const contenders = pickByName([own, ...peers], values.only ?? []);
    for (const contender of contenders) {
      const workspace = new Workspace(contender, files);
      const starts = await (contender === own
        ? timeStickStarts(makeStick(executable, files), workspace)
        : timeServedStarts(workspace, contender.resume));
      await using worker = await workspace.serve();
      const { name } = worker.agent;
      const running = await timeRunningServer(worker);
      console.error(`${name}: ${JSON.stringify({ ...starts, running })}`);
      const work = await timeTasks(worker, tasks, workspace.scratch);
      all.push({ name, ...starts, running, ...work });
    }
    console.log(`\n${formatResults(all, tasks.length, contenders[0] === own)}`);
    return 0;
  });
}

async function timeTasks(
  worker: Worker,
  tasks: readonly Task[],
  out: string,
): Promise<Pick<Figures, 'solved' | 'perSolved'>> {
  let solved = 0;
  let seconds = 0;
  for (const task of tasks) {
    const result = await attempt(worker, { ...task, committed: true }, out);
    console.error(
      `${worker.agent.name}, ${task.name}: ${result.passed ? 'solved' : 'failed'} in ${result.seconds} s`,
    );
    solved += Number(result.passed);
    seconds += result.seconds;
  }
  return { solved, perSolved: solved ? seconds / solved : Infinity };
}

function formatResults(
  all: readonly Figures[],
  tasks: number,
  isOwnFirst: boolean,
): string {
  const rows = ROWS.map(([key, title]) => {
    const [own = 0, ...peers] = all.map((figures) => figures[key]);
    const holds = Number.isFinite(own) && own <= Math.min(...peers) / 2;
    const isJudged = isOwnFirst && key !== 'first' && peers.length > 0;
    return [
      title,
      ...[own, ...peers].map((one) =>
        Number.isFinite(one) ? formatFigure(one) : 'none solved',
      ),
      isJudged ? (holds ? 'yes' : 'NO') : '',
    ];
  });
  const solved = all.map((figures) => String(figures.solved));
  return formatTable(
    ['', ...all.map(({ name }) => name), "Half the best peer's"],
    [...rows, [`Solved, of ${tasks}`, ...solved]],
  );
}
