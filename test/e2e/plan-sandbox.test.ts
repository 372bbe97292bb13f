import { expect, test } from 'bun:test';
import { driven, MACHINES, service } from '../support/sandbox.ts';

const PREPARE =
  'git init -q; git add -A; git -c user.name=A -c user.email=a@b.test commit -qm one';
const STATE = 'git status --porcelain; git for-each-ref; stat -c "%a %Y" a.txt';

test.each(MACHINES)(
  "plan mode's commands run, but change and reach nothing: $name",
  async (setup) => {
    using server = service();
    await using m = driven({
      ...setup,
      args: ['--permission-mode', 'plan', '--allow-port', `${server.port}`],
      files: {
        'a.txt': 'a\n',
        'try.sh': `echo "ran $((6 * 7))" > "$TMPDIR/x"; cat "$TMPDIR/x"
          touch made; echo b >> a.txt; chmod 777 a.txt; touch -d 2001-01-01 a.txt
          git branch other; curl -s -m 5 localhost:${server.port}; exit 1`,
      },
      prepare: PREPARE,
    });
    const before = m.outside(STATE);
    expect(await m.bash('sh try.sh')).toMatch(/ran 42.*In plan mode/s);
    expect(await m.bash('sh try.sh', { unsandboxed: true })).toContain(
      'Permission denied: plan mode',
    );
    expect(m.outside(STATE)).toBe(before);
    expect(server.seen).toEqual([]);
  },
);
