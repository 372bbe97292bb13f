import { expect, test } from 'bun:test';
import { join } from 'node:path';
import { executable, machine } from '../support/minicode.ts';
import { terminal } from '../support/terminal.ts';

const SHELLS = {
  bash: [['--norc'], 'source ./script'],
  zsh: [['-f'], 'autoload compinit; compinit -u; source ./script'],
  fish: [['-N'], 'source ./script'],
};

for (const [shell, [args, load]] of Object.entries(SHELLS)) {
  const program = Bun.which(shell);
  test.skipIf(!program)(
    `${shell} completes commands, options and values (needs ${shell})`,
    async () => {
      using m = machine({ files: { 'bin/minicode': '' } });
      await Bun.write(
        join(m.cwd, 'script'),
        (await m.run(['completion', shell])).stdout,
      );
      await using tty = terminal(m, args, { program, cols: 160 });
      tty.type(
        `function minicode${shell === 'fish' ? '; end' : ' { :; }'}; ${load}; echo LOAD''ED\r`,
      );
      await tty.waitFor('LOADED');
      tty.type('minicode sessi\tpru\t--older\t');
      await tty.waitFor('minicode sessions prune --older-than');
      tty.type('\x15minicode --permission-m\tpl\t');
      await tty.waitFor('minicode --permission-mode plan');
      tty.type('\x15minicode -p --output-format st\t');
      await tty.waitFor('--output-format stream-json');
      tty.type('\x15minicode workflow run --output-format j\t');
      await tty.waitFor('run --output-format json');
      tty.type('\x15exit\r');
      expect(await tty.child.exited).toBe(0);
    },
  );
}

const pwsh = Bun.which('pwsh');

test.skipIf(!pwsh)('so does PowerShell (needs pwsh)', async () => {
  using m = machine({ env: { POWERSHELL_TELEMETRY_OPTOUT: '1' } });
  const offers = {
    'minicode sessi': 'sessions',
    './minicode.cmd sessions prune --older': '--older-than',
    'minicode -p --output-format ': 'text json stream-json',
    'minicode workflow run --output-format ': 'text json',
  };
  const script = [
    `& '${executable()}' completion powershell | Out-String | Invoke-Expression`,
    ...Object.keys(offers).map(
      (line) =>
        `(TabExpansion2 '${line}' ${line.length}).CompletionMatches.CompletionText -join ' '`,
    ),
  ].join('; ');
  const { stdout } = await m.run(['-NoProfile', '-Command', script], {
    executable: pwsh,
  });
  expect(stdout.trim().split(/\r?\n/)).toEqual(Object.values(offers));
});
