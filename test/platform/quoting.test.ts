import { expect, test } from 'bun:test';
import { withDrive } from '../../src/platform/paths.ts';
import { throughCmd } from '../../src/platform/quoting.ts';

const launch = (...argv) => ({
  argv,
  cwd: 'C:\\',
  env: { SYSTEMROOT: 'D:\\W' },
});

test("a batch file's arguments stay off cmd's command line", () => {
  const words = ['-y', '50% & ^', 'say "a\\"', 'C:\\a b\\', ''];
  const { argv, env, verbatim } = throughCmd(
    launch('C:\\n (x86)\\npx.CMD', ...words),
    'win32',
  );
  expect([argv[0], verbatim]).toEqual(['D:\\W\\System32\\cmd.exe', true]);
  expect(argv[1].replace(/%(\w+)%/g, (_, name) => env[name])).toBe(
    String.raw`/d /v:off /s /c ""C:\n (x86)\npx.CMD" -y "50% & ^" "say ""a\\""" "C:\a b\\" """`,
  );
  expect(argv[1]).not.toContain('&');
});

test('a line break is refused, and other programs are left alone', () => {
  expect(() => throughCmd(launch('a.bat', 'x\ny'), 'win32')).toThrow('break');
  const program = launch('a.exe', 'x\ny');
  expect(throughCmd(program, 'win32')).toBe(program);
  expect(throughCmd(launch('a.cmd'), 'linux').argv).toEqual(['a.cmd']);
});

test.each([
  ['/c/Users/me', 'C:/Users/me'],
  ['/cygdrive/d/x', 'D:/x'],
  ['/e', 'E:/'],
  ['/src/a', '/src/a'],
  ['//s/share', '//s/share'],
  ['a/c/b', 'a/c/b'],
])("Git Bash's %s is %s on Windows only", (given, path) => {
  expect(withDrive(given, 'win32')).toBe(path);
  expect(withDrive(given, 'linux')).toBe(given);
});
