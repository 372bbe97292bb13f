import { describe, expect, test } from 'bun:test';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { call, machine, until } from '../support/minicode.ts';
import { tempDir, writeFiles } from '../support/temp.ts';
import { terminal } from '../support/terminal.ts';

const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
  'base64',
);
const mode = (name) => ['--permission-mode', name];
const bash = (command) => ({ name: 'Bash', input: { command } });
const WAIT_FOR_GO = 'echo waiting; until [ -e go ]; do sleep 0.05; done';
const paste = (text) => `\x1b[200~${text}\x1b[201~`;
const lastSent = (box) =>
  box.server.requests
    .at(-1)
    .messages.map(({ text }) => text)
    .join('\n');

async function start(box, args, options) {
  const ui = terminal(box, args, { cols: 120, ...options });
  await ui.waitFor('›');
  return ui;
}

async function choose(ui, number) {
  await ui.waitForDialog('❯ 1.');
  ui.type('\x1b[B'.repeat(number - 1));
  await ui.waitFor(`❯ ${number}.`);
  ui.type('\r');
}

describe.skipIf(process.platform !== 'linux')('in a pseudo-terminal', () => {
  test('a question rings, notifies and shows in the title, which is given back', async () => {
    const script = [call('Write', { file_path: 'a', content: '' }), 'Done.'];
    using box = machine({ script });
    await using ui = await start(box, mode('ask'));
    const seen = { bells: 0, title: '' };
    ui.screen.onBell(() => seen.bells++);
    ui.screen.onTitleChange((title) => (seen.title = title));
    ui.type('go\r');
    await until(() => seen.title.startsWith('Needs your answer'));
    expect(ui.raw()).toContain('\x1b]9;minicode: ');
    await choose(ui, 1);
    await until(() => seen.title.startsWith('minicode: '));
    expect(seen.bells).toBe(1);
    ui.type('\x04');
    await until(() => ui.raw().includes('\x1b[23;2t'));
  });

  test('a plan is changed, then approved into the mode that the user picks', async () => {
    using box = machine({
      script: [
        '1. Write a.',
        '1. Write b.',
        call('Write', { file_path: 'b', content: 'made' }),
        'All done.',
      ],
    });
    await using ui = await start(box, mode('plan'));
    ui.type('add a file\r');
    await choose(ui, 3);
    ui.type('call it b\r');
    await ui.waitFor(/Write b[\s\S]*❯ 1\./);
    expect(lastSent(box)).toContain('call it b');
    await choose(ui, 2);
    await ui.waitFor(/All done[\s\S]* · auto · /);
    expect(await box.read('b')).toBe('made');
  });

  test('a discarded plan changes nothing, and a question ends in no dialog', async () => {
    using box = machine({ script: ['1. Write a.', 'It is empty.'] });
    await using ui = await start(box, mode('plan'));
    ui.type('add a file\r');
    await choose(ui, 4);
    await ui.waitFor('The plan is discarded');
    ui.type('what is in here?\r');
    await ui.waitFor(
      (text) => text.includes('It is empty.') && !text.includes('Esc '),
    );
    expect(ui.text()).toContain(' · plan · ');
  });

  test('Ctrl+B lets the turn go on, and /tasks shows and stops the command', async () => {
    using box = machine({
      script: [
        call('Bash', { command: WAIT_FOR_GO }),
        call('Bash', { command: 'sleep 600', run_in_background: true }),
        'Went on.',
      ],
    });
    await using ui = await start(box, mode('auto'));
    ui.type('go\r');
    await ui.waitFor(/│ waiting[\s\S]*Ctrl\+B/);
    ui.type('\x02');
    await ui.waitFor(/Went on[\s\S]*2 in background/);
    expect(lastSent(box)).toContain('still runs as bash_1');
    ui.type('/tasks 1\r');
    await ui.waitFor(/\nwaiting\s+bash_1 {2}Still running/);
    ui.type('/tasks stop 2\r');
    await ui.waitFor(/Stopped by the user[\s\S]*1 in background/);
    writeFiles(box.cwd, { go: '' });
    await ui.waitFor('bash_1 has ended: Exit code 0.');
    await ui.waitFor((text) => !text.includes('in background'));
  });

  test('a queued message stops the calls that have not started, unless ↑ takes it back', async () => {
    const reply = (file) => ({
      calls: [bash(`${WAIT_FOR_GO}; rm go`), bash(`touch ${file}`)],
    });
    using box = machine({
      script: [reply('one'), 'First.', reply('two'), 'Second.'],
    });
    await using ui = await start(box, mode('full'));
    const queue = async (text) => {
      ui.type('go\r');
      await ui.waitFor('Ctrl+B');
      ui.type(`${text}\r`);
      await ui.waitFor(`Queued: ${text}`);
    };
    await queue('leave it');
    writeFiles(box.cwd, { go: '' });
    await ui.waitFor('First.');
    expect(await box.exists('one')).toBe(false);
    expect(lastSent(box)).toMatch(/Not run: the user has sent[\s\S]*leave it/);

    await queue('never mind');
    ui.type('\x1b[A');
    await ui.waitFor('› never mind');
    writeFiles(box.cwd, { go: '' });
    await ui.waitFor('Second.');
    expect(await box.exists('two')).toBe(true);
    expect(lastSent(box)).not.toContain('never mind');
  });

  test('dropped files and a pasted image are attached', async () => {
    const outside = tempDir({
      "it's here.txt": 'first-text',
      'b c.txt': 'second-text',
      'shot.png': PNG,
    });
    const bin = tempDir({
      'wl-paste': `#!/bin/sh\ncat '${outside}/shot.png'\n`,
    });
    chmodSync(join(bin, 'wl-paste'), 0o755);
    using box = machine({ script: ['Seen.'] });
    const env = { WAYLAND_DISPLAY: 'none', PATH: `${bin}:${box.env.PATH}` };
    await using ui = await start(box, [], { env });
    ui.type(`look${paste(`${outside}/it\\'s\\ here.txt `)}`);
    ui.type(`${paste(pathToFileURL(join(outside, 'b c.txt')))}\x16`);
    await ui.waitFor('[Image 1]');
    ui.type('\r');
    await ui.waitFor('Seen.');
    expect(lastSent(box)).toMatch(/first-text[\s\S]*second-text/);
    expect(JSON.stringify(box.server.requests[0].body)).toContain(
      'data:image/png',
    );
  });

  test('/effort reaches the request, and /copy the terminal', async () => {
    using box = machine({
      script: ['Run:\n```sh\necho "你好 & <b>"\n```\nBye.'],
    });
    await using ui = await start(box);
    ui.type('/effort high\r');
    await ui.waitFor('Effort: high');
    ui.type('go\r');
    await ui.waitFor((text) => text.includes('Bye.') && !text.includes('Esc '));
    expect(box.server.requests[0].body.reasoning_effort).toBe('high');
    ui.type('/copy code\r');
    await ui.waitFor('Sent to the terminal');
    expect(ui.raw()).toContain(
      `]52;c;${Buffer.from('echo "你好 & <b>"').toBase64()}`,
    );
  });

  test('a resumed session keeps its mode, short of full', async () => {
    using box = machine({
      script: () => 'ok',
      config: { permissions: { mode: 'auto' } },
    });
    await box.prompt('about the walrus', mode('full'));
    await box.prompt('about the otter', mode('plan'));
    await using ui = await start(box, ['-c']);
    await ui.waitFor(' · plan · ');
    ui.type('/resume walrus\r');
    await choose(ui, 1);
    await ui.waitFor(/Resumed: about the walrus[\s\S]* · auto · /);
  });

  test('under -p, plan mode asks for a plan only where a change is wanted', async () => {
    using box = machine({ script: () => 'ok' });
    await box.prompt('Review this script.', mode('plan'));
    expect(lastSent(box)).toContain('change nothing');
    expect(lastSent(box)).not.toContain('Answer with a plan');
    await box.prompt('Add a flag.', mode('plan'));
    expect(lastSent(box)).toContain('Answer with a plan');
  });
});
