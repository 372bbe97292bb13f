import { expect, setDefaultTimeout, test } from 'bun:test';
import { call, machine } from '../support/minicode.ts';
import { canMount, onStick } from '../support/stick.ts';

setDefaultTimeout(120_000);

const FILES =
  'mv name t; mv t NAME; mv other t; mv t OTHER; echo more >> OTHER';
const SHOW = 'echo =; grep -r . * | LC_ALL=C sort';

/** Runs the turn on exFAT, then `script`, and resolves to what each SHOW listed. */
async function afterRenaming(command, script) {
  using box = machine({ script: [call('Bash', { command }), 'Done.'] });
  const said = await onStick(
    box,
    `export MINICODE_HOME=${box.data}; mkdir -p $STICK/p/Sub/deep; cd $STICK/p
    echo n > name; echo o > other; echo a > Sub/deep/a
    m --permission-mode full -p go >&2; ${script}`,
  );
  return said
    .split('=\n')
    .slice(1)
    .map((one) => one.trim().split('\n'));
}

test.skipIf(!canMount)(
  'a change of letter case is undone and redone',
  async () => {
    expect(
      await afterRenaming(
        FILES,
        `m undo >&2 && ${SHOW}; m redo >&2 && ${SHOW}`,
      ),
    ).toEqual([
      ['Sub/deep/a:a', 'name:n', 'other:o'],
      ['NAME:n', 'OTHER:more', 'OTHER:o', 'Sub/deep/a:a'],
    ]);
  },
);

test.skipIf(!canMount)(
  "a folder's case comes back, and a later edit is kept",
  async () => {
    const command = `${FILES}; mv Sub t; mv t SUB`;
    expect(
      await afterRenaming(command, `echo mine > OTHER; m undo >&2; ${SHOW}`),
    ).toEqual([['OTHER:mine', 'Sub/deep/a:a', 'name:n']]);
  },
);
