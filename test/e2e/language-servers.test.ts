import { expect, test } from 'bun:test';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { edit, install } from '../features/code/servers.ts';
import { executable, machine } from '../support/minicode.ts';
import { tempDir } from '../support/temp.ts';

test('a packed server checks edits on a machine that has no Node', async () => {
  const tools = tempDir();
  install(tools, { typescript: 'typescript-5' });
  const bin = join(tempDir(), 'bin');
  mkdirSync(bin);
  for (const name of ['sh', 'bwrap'])
    symlinkSync(Bun.which(name), join(bin, name));
  using user = machine({
    files: {
      'a.ts': 'export function f(a: number) {}\n',
      'b.ts': "import { f } from './a';\nf(1);\n",
    },
    env: { PATH: bin },
    script: (_request, index) =>
      index === 0 ? edit('a.ts', 'a: number', '') : 'Done.',
  });
  const stick = join(tempDir(), 'stick');
  expect((await user.run(['pack', stick, '--add-server', tools])).code).toBe(0);
  const packed = { executable: executable(stick) };

  await user.run(['-p', 'Go on.'], packed);
  expect(JSON.stringify(user.server.requests.at(-1).body)).toContain(
    'b.ts:2: Expected 0 arguments, but got 1.',
  );
  expect((await user.run(['doctor'], packed)).stdout).toMatch(
    /ok +lsp +tsserver serves \.ts .*vendor\/lsp\/any/,
  );
  expect((await user.run(['verify'], packed)).code).toBe(0);
});

test.each([
  [{ 'notes.txt': '' }, 'holds no program'],
  [{ 'pyvenv.cfg': '' }, 'is a virtual environment'],
  [{ 'windows-arm64/a.exe': '' }, 'has no subfolder for'],
])('pack refuses a server folder with %j', async (files, words) => {
  using user = machine();
  const { code, stderr } = await user.run([
    'pack',
    'stick',
    '--add-server',
    tempDir(files),
  ]);
  expect([code, stderr]).toEqual([2, expect.stringContaining(words)]);
});
