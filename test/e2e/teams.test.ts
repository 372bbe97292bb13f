import { expect, test } from 'bun:test';
import { call, machine } from '../support/minicode.ts';
import { teamScript } from '../support/team.ts';

test('six members make 200 edits to two shared files, and none is lost', async () => {
  const numbers = Array.from({ length: 200 }, (_, n) => n);
  const fileOf = (n) => (n < 100 ? 'a.txt' : 'b.txt');
  const text = (file, word) =>
    numbers
      .filter((n) => fileOf(n) === file)
      .map((n) => `${word} ${n};\n`)
      .join('');
  const tasks = [...'123456'];
  using box = machine({
    files: { 'a.txt': text('a.txt', 'old'), 'b.txt': text('b.txt', 'old') },
    config: { maxConcurrency: 6 },
    script: teamScript(
      [call('TeamCreate', { members: 6, tasks }), call('TeamWait', {}), 'End.'],
      (name, step) => {
        const n = step * 6 + tasks.indexOf(name.at(-1));
        if (n >= 200) return 'Ok.';
        return call('Edit', {
          file_path: fileOf(n),
          old_string: `old ${n};`,
          new_string: `new ${n};`,
        });
      },
    ),
  });
  const { code } = await box.prompt('go', ['--permission-mode', 'auto']);
  expect(code).toBe(0);
  for (const file of ['a.txt', 'b.txt'])
    expect(await box.read(file)).toBe(text(file, 'new'));
});
