import { expect, test } from 'bun:test';
import { join } from 'node:path';
import { machine } from '../support/minicode.ts';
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
      tty.type('\x15exit\r');
      expect(await tty.child.exited).toBe(0);
    },
  );
}
