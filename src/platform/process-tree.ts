import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  /** Known only on Linux. */
  session?: number;
}

/** How long a tree has to tidy up between SIGTERM and SIGKILL. */
const TERM_GRACE_MS = 1000;

/** Whether the process group was there to receive the signal. */
export function signalGroup(
  group: number,
  signal: NodeJS.Signals | 0,
): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}

/** Nothing on other systems, or on a Windows whose runtime cannot call a library. */
export function jobObjects(): typeof import('./job-object.ts') | undefined {
  try {
    return process.platform === 'win32'
      ? require('./job-object.ts')
      : undefined;
  } catch {
    return undefined;
  }
}

/** Whether `endTree` may be called. Windows soon gives an ended tree's id to another process. */
export function mayEndTree({ pid, exitCode }: Bun.Subprocess): boolean {
  return (
    process.platform !== 'win32' ||
    exitCode === null ||
    jobObjects()?.isJobRunning(pid) === true
  );
}

/** Asks the tree under the detached process `root` to end, then forces it. */
export async function endTree(root: number): Promise<void> {
  if (process.platform === 'win32') return killTree(root);
  let groups = liveGroups([root]);
  for (const group of groups) signalGroup(group, 'SIGTERM');
  const deadline = performance.now() + TERM_GRACE_MS;
  while (groups.length > 0 && performance.now() < deadline) {
    await Bun.sleep(20);
    groups = liveGroups([root, ...groups]);
  }
  for (const group of [root, ...groups]) signalGroup(group, 'SIGKILL');
}

/** Ends the tree without waiting, as an exit handler must. */
export function killTree(root: number): void {
  if (process.platform !== 'win32') {
    const groups = [root, ...liveGroups([root])];
    for (const group of groups) signalGroup(group, 'SIGKILL');
    return;
  }
  if (jobObjects()?.endJob(root)) return;
  const windows = process.env.SystemRoot ?? 'C:\\Windows';
  const taskkill = join(windows, 'System32', 'taskkill.exe');
  Bun.spawnSync([taskkill, '/pid', String(root), '/t', '/f'], {
    env: { SystemRoot: windows },
    windowsHide: true,
  });
}

/**
 * The running process groups among `roots` and their descendants. One group is
 * not enough: `timeout`, `setsid` and test runners start their own.
 */
export function liveGroups(roots: number[]): number[] {
  let table: ProcessRow[];
  try {
    table = process.platform === 'linux' ? readProc() : readPs();
  } catch {
    return roots.filter((group) => signalGroup(group, 0));
  }
  const children = Map.groupBy(table, (row) => row.parent);
  const members = new Set(
    table.filter((row) =>
      roots.some((root) => root === row.group || root === row.session),
    ),
  );
  for (const { pid } of members) {
    for (const child of children.get(pid) ?? []) members.add(child);
  }
  return [...new Set([...members].map((row) => row.group))];
}

/** Whether anything that this process started, or adopted, still runs. */
export function hasDescendants(): boolean {
  return childIds()?.length !== 0 && childGroups().length > 0;
}

/** Zombies too. Undefined where the system keeps no such list. */
export function childIds(): number[] | undefined {
  const list = `/proc/self/task/${process.pid}/children`;
  if (!existsSync(list)) return undefined;
  return readFileSync(list, 'latin1').split(' ').filter(Boolean).map(Number);
}

export function killDescendants(): void {
  for (const group of liveGroups(childGroups())) signalGroup(group, 'SIGKILL');
}

/** The groups of this process's detached children. Known only on Linux. */
function childGroups(): number[] {
  if (process.platform !== 'linux') return [];
  const children = readProc().filter((row) => row.parent === process.pid);
  return children.map((row) => row.group);
}

function readProc(): ProcessRow[] {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
        return parseRow(pid + stat.slice(stat.lastIndexOf(')') + 1));
      } catch {
        return []; // It ended meanwhile.
      }
    });
}

function readPs(): ProcessRow[] {
  const columns = ['pid=', 'state=', 'ppid=', 'pgid='];
  const argv = ['/bin/ps', '-A', ...columns.flatMap((name) => ['-o', name])];
  const { stdout } = Bun.spawnSync(argv, { env: {} });
  return stdout.toString().trim().split('\n').flatMap(parseRow);
}

/** Reads `pid state parent group [session]`. A zombie has ended already. */
function parseRow(line: string): ProcessRow[] {
  const [pid, state, parent, group, session] = line.trim().split(/\s+/);
  if (!state || state.startsWith('Z')) return [];
  return [
    {
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      session: session ? Number(session) : undefined,
    },
  ];
}
