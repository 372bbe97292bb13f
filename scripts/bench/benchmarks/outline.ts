import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Agent, minicode } from '../agent.ts';
import { atMost, type Benchmark } from '../benchmark.ts';
import { runAgent } from '../run.ts';
import { memory, peakOf } from './memory.ts';

const FILES_IN_FOLDER = 50;
const FUNCTIONS_IN_FILE = 20;
const MAP = { name: 'Outline', input: {} };

/** The limits for 5,000 files, which grow with the project. */
export const OUTLINE: readonly Benchmark[] = [5000, 50_000].flatMap((files) => {
  const times = files / 5000;
  const name = `outline-${files / 1000}k`;
  const title = `Map of ${files.toLocaleString('en')} files`;
  const common = { rounds: times > 1 ? 1 : 3, alone: true };
  return [
    {
      ...common,
      name,
      title: `${title}, ms`,
      target: atMost(5000 * times),
      measure: async (agent) => (await mapTwice(agent, files)).first,
    },
    {
      ...common,
      name: `${name}-again`,
      title: `${title} after one change, ms`,
      target: atMost(300 * times),
      measure: async (agent) => (await mapTwice(agent, files)).again,
    },
    {
      ...common,
      name: `${name}-memory`,
      title: `${title}, peak MiB`,
      target: atMost(times > 1 ? 600 : 190),
      obstacle: memory.obstacle,
      measure: (agent) =>
        peakOf(agent, (wrapper) => mapTwice(agent, files, wrapper)),
    },
  ] satisfies Benchmark[];
});

/** Maps the project, edits its most used file, and maps it again. */
async function mapTwice(
  agent: Agent,
  files: number,
  wrapper: readonly string[] = [],
): Promise<{ first: number; again: number }> {
  const home = join(agent.home, 'scale', `outline-${files}`);
  const project = join(home, 'project');
  if (!existsSync(project)) writeProject(project, files);
  const [executable = ''] = agent.launch('').argv;
  const change = {
    file_path: 'core.ts',
    old_string: 'before',
    new_string: 'after',
  };
  const { requests } = await runAgent(
    minicode(executable, home, ['--permission-mode', 'auto']),
    {
      files: { 'core.ts': 'export function sharedHelper(before: number) {}\n' },
      calls: [MAP, { name: 'Edit', input: change }, MAP],
      wrapper,
    },
  );
  const [start = 0, mapped = 0, edited = 0, end = 0] = requests.map(
    ({ at }) => at,
  );
  const map = requests[3]?.lastResult ?? '';
  if (
    !map.includes('sharedHelper(after: number)') ||
    !map.includes(`of ${files + 1} files`)
  )
    throw new Error(`The second map was: ${map.slice(0, 500)}`);
  return { first: mapped - start, again: end - edited };
}

/** Files of about 7 KB, each of which uses the core and another file. */
function writeProject(project: string, files: number): void {
  for (let n = 0; n < files; n++) {
    const folder = join(project, `area${Math.floor(n / FILES_IN_FOLDER)}`);
    if (n % FILES_IN_FOLDER === 0) mkdirSync(folder, { recursive: true });
    const other = n >> 1;
    const functions = Array.from(
      { length: FUNCTIONS_IN_FILE },
      (
        _,
        f,
      ) => `/** Works out step ${f} of part ${n}, from the entries that it is given. */
export function step${f}OfPart${n}(entries${f}: string[], limit = ${f}): number {
  const kept${f} = entries${f}.filter((entry) => entry.length > limit);
  if (kept${f}.length === 0) return step${f}OfPart${other}(entries${f}, limit - 1);
  sharedHelper(limit);
  return kept${f}.length;
}
`,
    );
    const imports = `import { sharedHelper } from '../core';
import * as other from '../area${Math.floor(other / FILES_IN_FOLDER)}/part${other}';
`;
    writeFileSync(
      join(folder, `part${n}.ts`),
      [imports, ...functions].join('\n'),
    );
  }
}
