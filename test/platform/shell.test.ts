import { expect, test } from 'bun:test';
import { chmodSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { findProgram } from '../../src/platform/program.ts';
import { chooseShell, shellLaunch } from '../../src/platform/shell.ts';
import { tempDir } from '../support/temp.ts';

function programs(...names) {
  const root = tempDir(Object.fromEntries(names.map((name) => [name, ''])));
  for (const name of names) chmodSync(join(root, name), 0o755);
  return root;
}

const WINDOWS = [
  ['Tools/Git/bin/bash.exe', 'Git Bash', 'posix'],
  ['Program Files/Git/bin/bash.exe', 'Git Bash', 'posix'],
  ['pwsh/pwsh.exe', 'PowerShell', 'powershell'],
  [
    'Windows/System32/WindowsPowerShell/v1.0/powershell.exe',
    'Windows PowerShell 5',
    'powershell',
  ],
  ['Windows/System32/cmd.exe', 'cmd', 'cmd'],
];

function windows(shells) {
  const root = programs(
    ...shells.map(([file]) => file),
    'Windows/System32/bash.exe',
    'Tools/Git/cmd/git.exe',
    'project/pwsh.exe',
  );
  const folders = ['project', 'Windows/System32', 'Tools/Git/cmd', 'pwsh'];
  const env = {
    Path: folders.map((folder) => `"${join(root, folder)}"`).join(';'),
    SYSTEMROOT: join(root, 'Windows'),
    ProgramFiles: join(root, 'Program Files'),
  };
  const search = { env, cwd: join(root, 'project'), platform: 'win32' };
  return { root, search };
}

test.each(WINDOWS)('Windows falls back to %s', (file, name, dialect) => {
  const rank = WINDOWS.findIndex(([each]) => each === file);
  const { root, search } = windows(WINDOWS.slice(rank));
  const path = join(root, file);
  expect(chooseShell(search)).toMatchObject({ path, name, dialect });
});

test('the WSL stub is never taken for a shell', () => {
  const { search } = windows([]);
  expect(() => chooseShell(search)).toThrow('No shell');
  expect(() => chooseShell(search, 'bash')).toThrow('not found');
});

test('a configured shell comes first, by name or absolute path', () => {
  const { root, search } = windows(WINDOWS);
  const path = join(root, 'pwsh/pwsh.exe');
  expect(chooseShell(search, 'pwsh').path).toBe(path);
  expect(chooseShell(search, path).path).toBe(path);
  expect(() => chooseShell(search, './pwsh.exe')).toThrow('not found');
});

test('no program comes from the project or a relative entry', () => {
  const root = programs('app/bin/x', 'near/x', 'app2/x', 'link/other');
  symlinkSync(join(root, 'app/bin/x'), join(root, 'link/x'));
  const PATH = [
    '',
    relative(process.cwd(), join(root, 'near')),
    ...['app/bin', 'link', 'app2'].map((folder) => join(root, folder)),
  ].join(':');
  const find = (cwd) => findProgram('x', { env: { PATH }, cwd });
  expect(find(join(root, 'app'))).toBe(join(root, 'app2/x'));
  expect(find('/')).toBe(join(root, 'app/bin/x'));
});

test('where there are two pipes, the shell joins the streams', () => {
  const place = { env: {}, cwd: tempDir() };
  const shell = chooseShell({ ...place, platform: 'darwin' });
  const command = String.raw`echo 1; echo '"a\\b" $x' >&2; echo 3; exit 5`;
  const { argv, env } = shellLaunch(shell, command, place);
  const { stdout, exitCode } = Bun.spawnSync(argv, { env });
  expect(stdout.toString()).toBe('1\n"a\\\\b" $x\n3\n');
  expect(exitCode).toBe(5);
});

test('cmd refuses lines that it would silently skip', () => {
  const { search } = windows(WINDOWS);
  const cmd = chooseShell(search, 'cmd');
  expect(() => shellLaunch(cmd, 'a\nb', search)).toThrow('one line');
});

test('cmd refuses a line that it would cut short', () => {
  const { search } = windows(WINDOWS);
  const cmd = chooseShell(search, 'cmd');
  const launch = (length) => shellLaunch(cmd, 'x'.repeat(length), search);
  expect(launch(8100).env.MINICODE_COMMAND).toHaveLength(8100);
  expect(() => launch(8101)).toThrow('at most 8100');
});

const PWSH = process.env.MINICODE_PWSH ?? Bun.which('pwsh');
const TABLE = '[pscustomobject]@{ Name = "a.txt"; Length = 5 }';

test.skipIf(!PWSH).each([
  [`${TABLE}; Get-Item nope`, 1, /a\.txt +5.*nope/s],
  [`${TABLE}; sh -c 'exit 7'`, 7, /a\.txt +5/],
  [`${TABLE}; exit 4`, 4, /a\.txt +5/],
  [`${TABLE}; throw 'no luck'`, 1, /a\.txt +5.*no luck/s],
  [`sh -c 'exit 7'; '合计 "a"' # a comment`, 0, /^合计 "a"\n$/],
  ['if (', 1, /ParserError|Missing/],
])('PowerShell loses no output or exit code of %s', (command, code, said) => {
  const env = {
    ...process.env,
    HOME: tempDir(),
    POWERSHELL_TELEMETRY_OPTOUT: '1',
  };
  const place = { env, cwd: tempDir() };
  const launch = shellLaunch(chooseShell(place, PWSH), command, place);
  const { stdout, stderr, exitCode } = Bun.spawnSync(launch.argv, launch);
  expect(Bun.stripANSI(`${stdout}${stderr}`)).toMatch(said);
  expect(exitCode).toBe(code);
});
