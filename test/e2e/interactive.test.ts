import { expect, test } from 'bun:test';
import { call, machine } from '../support/minicode.ts';
import { terminal } from '../support/terminal.ts';

test('a dumb terminal gets to an approved edit with no escape code', async () => {
  const edit = call('Edit', {
    file_path: 'a',
    old_string: 'old',
    new_string: 'new',
  });
  using m = machine({ files: { a: 'old\n' }, script: [edit, 'Do\x1b[2Jne.'] });
  await using tty = terminal(m, [], { env: { TERM: 'dumb' } });
  await tty.waitFor('>');
  tty.type('/hlep\r');
  await tty.waitFor(/no command \/hlep.*\n>/);
  tty.type('change it\r');
  await tty.waitFor(/-old\n\+new[\s\S]*number:/);
  tty.type('1\r');
  await tty.waitFor(/Done\.\nFiles changed: a\n>/);
  tty.type('\x04');
  await tty.waitFor('minicode --resume');
  expect(await m.read('a')).toBe('new\n');
  expect(tty.raw()).not.toContain('\x1b');
});

test("a project's configuration is asked about, and Enter alone does not trust it", async () => {
  using m = machine({
    files: { '.minicode/config.json': '{"systemPrompt":"FROM_PROJECT"}' },
    script: () => 'Answered.',
  });
  for (const keys of ['\r', '\x1b[B\r']) {
    await using tty = terminal(m, ['go']);
    await tty.waitFor('Trust it?');
    tty.type(keys);
    await tty.waitFor('Answered.');
  }
  expect(
    m.server.requests.map(({ system }) => system.includes('FROM_PROJECT')),
  ).toEqual([false, true]);
});

test("the status line shows the server's window before the first prompt", async () => {
  const routes = {
    '/props': { default_generation_settings: { n_ctx: 16_000 } },
  };
  using m = machine({ script: [], server: { routes } });
  await using tty = terminal(m);
  await tty.waitFor('of 16k');
  expect(m.server.requests).toEqual([]);
});
