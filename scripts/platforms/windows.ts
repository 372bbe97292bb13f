import {
  copyFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { UPDATE_WORK } from '../../src/services/bundle/layout.ts';
import {
  assert,
  type Check,
  execute,
  type Lab,
  type Variables,
  withModel,
} from './check.ts';
import { codingJob, faultsOf, step, toolResults } from './job.ts';

const TREE = process.env.MINICODE_WINE_ROOT ?? '';
const EXE = 'Z:\\mnt\\我的 U盘\\minicode.exe';
const LAUNCHER = ['cmd', '/d', '/c', 'call', 'Z:\\mnt\\我的 U盘\\minicode.cmd'];
const UNASKED = ['--permission-mode', 'full'];

/** A Windows with neither Git nor WSL, which ends with the program. */
async function wine(
  lab: Lab,
  project: string,
  argv: string[],
  env: Variables = {},
): Promise<string> {
  const prefix = join(lab.root, 'wine-prefix');
  const folder = await lab.build('windows-x64');
  const boxed = (command: string[]): Promise<string> =>
    execute(
      [
        ...['bwrap', '--ro-bind', TREE, '/', '--dev', '/dev'],
        ...['--proc', '/proc', '--tmpfs', '/tmp', '--tmpfs', '/mnt'],
        ...['--bind', prefix, '/mnt/prefix', '--bind', folder, '/mnt/我的 U盘'],
        ...['--bind', project, '/mnt/我的 项目', '--chdir', '/mnt/我的 项目'],
        ...['--unshare-pid', '--die-with-parent', ...command],
      ],
      project,
      {
        HOME: '/tmp',
        XDG_RUNTIME_DIR: '/tmp',
        LC_ALL: 'C.UTF-8',
        WINEPREFIX: '/mnt/prefix',
        WINEDEBUG: '-all',
        // Drive Z: counts as a stick, so all that is stored goes into a vault.
        MINICODE_PASSPHRASE: 'correct horse',
        // Or Wine would offer to download Mono and Gecko.
        WINEDLLOVERRIDES: 'mscoree,mshtml=',
        ...env,
      },
    );
  if (!existsSync(prefix)) {
    mkdirSync(prefix);
    // Wine's PowerShell is a stub that runs nothing, so cmd is the shell.
    const stub = '$WINEPREFIX/drive_c/windows/system32/WindowsPowerShell';
    await boxed(['sh', '-ec', `wineboot -i; wineserver -w; rm -r ${stub}`]);
  }
  return boxed(['wine', ...argv]);
}

async function runJob(lab: Lab, program: string[]): Promise<string> {
  const job = codingJob(true);
  const project = lab.project(job.files);
  const allow = ['--permission-mode', 'auto', '--allow', 'Bash'];
  const requests = await withModel(job.script, (env) =>
    wine(lab, project, [...program, ...allow, '-p', 'Fix it.'], env),
  );
  const faults = faultsOf(job, requests);
  assert(faults.length === 0, faults.join('\n'));
  return project;
}

async function resumeAndUndo(lab: Lab): Promise<void> {
  const project = await runJob(lab, [EXE]);
  const source = (): string =>
    readFileSync(join(project, codingJob(true).source), 'utf8');
  assert(source().includes('7 + 2'), `not edited: ${source()}`);
  const requests = await withModel(['Yes.'], (env) =>
    wine(lab, project, [EXE, '-c', '-p', 'Still there?'], env),
  );
  assert(toolResults(requests).length === 4, 'the session was not resumed');
  await wine(lab, project, [EXE, 'undo']);
  assert(source().endsWith('7 - 2\r\n'), `not undone: ${source()}`);
}

async function runCommands(
  lab: Lab,
  project: string,
  inputs: object[],
): Promise<string[]> {
  const script = [...inputs.map((input) => step('Bash', input)), 'Done.'];
  return toolResults(
    await withModel(script, (env) =>
      wine(lab, project, [EXE, ...UNASKED, '-p', 'Go.'], env),
    ),
  );
}

async function commands(lab: Lab): Promise<void> {
  const project = lab.project({
    'slow.cmd': '@ping -n 4 127.0.0.1 >nul\r\n@echo late> late.txt\r\n',
  });
  const results = await runCommands(lab, project, [
    { command: 'echo "a b" && exit 7' },
    { command: 'cmd /c .\\slow.cmd', timeout: 1000 },
    { command: 'ping -n 5 127.0.0.1 >nul' },
    { command: `echo ${'end'.padStart(8095, 'x')}` },
    { command: `echo ${'end'.padStart(8096, 'x')}` },
  ]);
  const [quoted = '', slow = '', , longest = '', tooLong = ''] = results;
  assert(
    longest.includes('xend'),
    `the longest line was cut: ${longest.slice(-99)}`,
  );
  assert(tooLong.includes('at most 8100'), 'a longer line was not refused');
  assert(/"a b".*7/s.test(quoted), `quotes or exit code lost: ${quoted}`);
  assert(/time/i.test(slow), `no time-out: ${slow}`);
  assert(!existsSync(join(project, 'late.txt')), 'a grandchild survived');
}

async function impostors(lab: Lab): Promise<void> {
  const job = codingJob(true);
  const project = lab.project(job.files);
  // Any program will do that cannot do the work of the ones it is named after.
  const folder = await lab.build('windows-x64');
  for (const name of ['cmd', 'git', 'pwsh', 'bash', 'taskkill']) {
    const impostor = join(project, `${name}.exe`);
    copyFileSync(join(folder, 'vendor/ripgrep/rg.exe'), impostor);
  }
  // Wine's cmd ignores the variable that makes the real one skip the project,
  // so for a command's own programs this sees only that it is set.
  const [result = '', variable = ''] = await runCommands(lab, project, [
    { command: '.\\test.cmd' },
    { command: 'echo is=%NoDefaultCurrentDirectoryInExePath%' },
  ]);
  assert(result.includes('total is 5'), `an impostor ran: ${result}`);
  assert(variable.includes('=1'), `the variable is not set: ${variable}`);
}

/** Sets the folder up as a kill between an update's two renames leaves it. */
async function killedUpdate(lab: Lab): Promise<void> {
  const folder = await lab.build('windows-x64');
  const project = lab.project();
  const data = join(folder, 'data');
  cpSync(folder, join(project, 'next'), {
    recursive: true,
    filter: (path) => path !== data,
  });
  const work = join(folder, UPDATE_WORK);
  const program = join(folder, 'minicode.exe');
  const aside = join(folder, 'minicode.old.exe');
  cpSync(program, join(work, 'staged/minicode.exe'));
  const plan = { remove: [], place: ['minicode.exe'] };
  writeFileSync(join(work, 'plan.json'), JSON.stringify(plan));
  renameSync(program, aside);
  const said = await wine(lab, project, [
    ...LAUNCHER,
    'update',
    '--from',
    'next',
  ]);
  assert(said.includes('Finished an interrupted update'), said);
  assert(existsSync(program) && !existsSync(aside), 'it was not put in place');
}

/** Its index is large enough to be read in part. */
async function searchVault(lab: Lab): Promise<void> {
  const lines = Array.from(
    { length: 60_000 },
    (_, n) => `Line ${n} of the text.`,
  );
  const project = lab.project({ 'a.txt': `${lines.join('\n')}\nheron` });
  await wine(lab, project, [EXE, 'kb', 'add', 'a.txt']);
  const found = await wine(lab, project, [EXE, 'kb', 'search', 'herons']);
  assert(found.includes('Line 59999'), found);
}

async function demo(lab: Lab): Promise<void> {
  const output = await wine(lab, lab.project(), [EXE, '--demo', '-p']);
  assert(output.includes('PASS: total is 900'), output);
}

async function selfTest(lab: Lab): Promise<void> {
  const output = await wine(lab, lab.project(), [EXE, 'doctor', '--self-test']);
  assert(/ok +processes/.test(output), output);
}

async function givenCheck(lab: Lab): Promise<void> {
  const project = lab.project({ 'check.cmd': '@echo made> made.txt\r\n' });
  const made = join(project, 'made.txt');
  await withModel(['Done.'], (env) =>
    wine(lab, project, [EXE, '--check', '.\\check.cmd', '-p', 'Go.'], env),
  );
  assert(existsSync(made), 'the check did not run');
  await wine(lab, project, [EXE, 'undo']);
  assert(!existsSync(made), "the check's file was not undone");
}

export function windowsChecks(): Check[] {
  const lacks =
    !(TREE && Bun.which('bwrap')) &&
    'apt-get install bubblewrap debootstrap; sh scripts/platforms/wine-setup.sh DIR; set MINICODE_WINE_ROOT=DIR';
  const runs: Record<string, Check['run']> = {
    'the job, --continue and undo': resumeAndUndo,
    'the job through minicode.cmd': async (lab) => {
      await runJob(lab, LAUNCHER);
    },
    'minicode.cmd finishes a killed update': killedUpdate,
    'a search in a vault': searchVault,
    '--demo': demo,
    'doctor --self-test': selfTest,
    '--check needs no other flag, and undo covers it': givenCheck,
    'quotes, exit codes and ending a process tree': commands,
    'programs in the project are passed over': impostors,
  };
  return Object.entries(runs).map(([name, run]) => ({
    name: `windows-x64 (Wine): ${name}`,
    lacks,
    run,
  }));
}
