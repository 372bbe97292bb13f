import { describe, expect, test } from 'bun:test';
import { call, machine, until } from '../support/minicode.ts';
import { terminal } from '../support/terminal.ts';

const EDIT = [
  call('Read', { file_path: 'a.txt' }),
  call('Edit', { file_path: 'a.txt', old_string: 'old', new_string: 'new' }),
  'Finished.',
];
const ASK = ['--permission-mode', 'ask'];
const FULL = ['--permission-mode', 'full'];
const numbered = (count) =>
  Array.from({ length: count }, (_, at) => `row-${at}-end`);
const paste = (text) => `\x1b[200~${text}\x1b[201~`;
const sent = (box) =>
  box.server.requests
    .flatMap(({ messages }) => messages.map(({ text }) => text))
    .join('\n');

async function start(box, args, options) {
  const ui = terminal(box, args, options);
  await ui.waitFor('›');
  return ui;
}

describe.skipIf(process.platform === 'win32')(
  'in a pseudo-terminal (not on Windows)',
  () => {
    test('an edit is shown, approved and made', async () => {
      using box = machine({
        files: { 'a.txt': 'old\n', '.git/HEAD': 'ref: refs/heads/topic\n' },
        script: EDIT,
      });
      await using ui = await start(box, ASK);
      await ui.waitFor('(topic)');
      ui.type('change it\r');
      await ui.waitForDialog('❯ 1. Yes, once');
      expect(ui.text()).toMatch(/\+ ?new/);
      ui.type('y');
      await ui.waitFor('Finished.');
      expect(await box.read('a.txt')).toBe('new\n');
      ui.type('\x04');
      expect(await ui.child.exited).toBe(0);
    });

    test('typing does not answer a dialog, and the draft survives a refusal', async () => {
      using box = machine({ files: { 'a.txt': 'old\n' }, script: EDIT });
      await using ui = await start(box, ASK);
      ui.type('go\rdraft ');
      await ui.waitFor('Yes, once');
      ui.type('y1');
      await ui.waitFor('› draft y1');
      ui.type('\x1b[A');
      await ui.waitForDialog(/❯ \d\. No/);
      ui.type('\rnot today\r');
      await ui.waitFor('Finished.');
      expect(await box.read('a.txt')).toBe('old\n');
      expect(sent(box)).toContain('not today');
      expect(ui.text()).toContain('› draft y1');
    });

    test('a long command scrolls, and its hidden characters show', async () => {
      const command = `touch a\u202e\x1b[8m\n${numbered(30)
        .map((row) => `echo ${row}`)
        .join('\n')}`;
      using box = machine({ script: [call('Bash', { command }), 'No.'] });
      await using ui = await start(box, ASK, { cols: 40 });
      ui.type('go\r');
      await ui.waitFor('$ touch a<U+202E><U+001B>[8m');
      ui.type('\x1b[6~'.repeat(5));
      await ui.waitFor('row-29-end');
      expect(ui.raw()).not.toContain('\x1b[8m');
      ui.type('\x1b');
      await ui.waitFor('Interrupted.');
    });

    test('after a resize each line is there once, and idle draws nothing', async () => {
      using box = machine({ script: [numbered(80).join('\n\n')] });
      await using ui = await start(box);
      ui.type('go\r');
      await ui.waitFor(
        (text) =>
          text.includes('row-79-end') && !text.includes('Esc interrupts'),
      );
      const before = ui.raw().length;
      for (const width of [40, 100]) {
        const drawn = ui.raw().length;
        ui.resize(width, 24);
        await ui.waitFor(() => ui.raw().includes('test', drawn));
        // The terminal emulator takes in what it is given a little later.
        await new Promise((resolve) => ui.screen.write('', resolve));
      }
      expect(ui.text().match(/row-\d+-end/g)).toEqual(numbered(80));
      expect(ui.text().match(/ · test · /g)).toHaveLength(1);
      const idle = ui.raw();
      expect(idle.slice(before)).not.toContain('row-');
      // Only time can show that nothing is drawn.
      await Bun.sleep(400);
      expect(ui.raw()).toBe(idle);
    });

    test('early keys are kept, the cursor is at the caret, and a paste is one draft', async () => {
      using box = machine({ script: ['Got it.'] });
      await using ui = terminal(box);
      ui.type('你好');
      await ui.waitFor('› 你好');
      await until(() => ui.screen.buffer.active.cursorX === 6);
      ui.type(`${paste('a\r\tb\rc')}\nd\x1b\re`);
      await ui.waitFor(/c\n {2}d\n {2}e/);
      expect(sent(box)).not.toContain('你好');
      ui.type('\r');
      await ui.waitFor('Got it.');
      expect(sent(box)).toContain('你好a\n\tb\nc\nd\ne');
    });

    test('a long paste is folded and sent whole, and its "!" runs nothing', async () => {
      using box = machine({ script: (_, at) => `Reply ${at}.` });
      await using ui = await start(box);
      const pastes = [
        [['! Fortran', 'touch ran', ...numbered(20)].join('\n'), '+22 lines]'],
        [`!touch ran #${'x'.repeat(1000)}`, '1012 chars]'],
        ['![badge](a.svg) is broken', 'is broken'],
        ['a\x1b[105;5ub\x9b\x07 c', 'a b c', 'a\tb c'],
      ];
      for (const [at, [text, shown, kept = text]] of pastes.entries()) {
        ui.type(paste(text));
        await ui.waitFor(shown);
        ui.type('\r');
        await ui.waitFor(`Reply ${at}.`);
        expect(sent(box)).toContain(kept);
      }
      expect(await box.exists('ran')).toBe(false);
    });

    test('a long picker scrolls to any choice', async () => {
      const data = numbered(60).map((id) => ({ id }));
      using box = machine({
        script: [],
        server: { routes: { '/v1/models': { data } } },
      });
      await using ui = await start(box);
      ui.type('/model\r');
      await ui.waitForDialog('1/61');
      ui.type('\x1b[6~'.repeat(7));
      await ui.waitFor(/❯ +row-59-end/);
      ui.type('\r');
      await ui.waitFor('now uses row-59-end');
    });

    test.each([
      ['SIGTERM', 143],
      ['SIGHUP', 129],
    ])('%s restores the terminal', async (signal, code) => {
      using box = machine({ script: [], config: { fullscreen: true } });
      await using ui = await start(box);
      expect(ui.screen.buffer.active.type).toBe('alternate');
      ui.child.kill(signal);
      expect(await ui.child.exited).toBe(code);
      await until(() => !ui.screen.modes.bracketedPasteMode);
      expect(ui.screen.buffer.active.type).toBe('normal');
      expect(ui.screen.modes.mouseTrackingMode).toBe('none');
    });

    test('a message typed during a turn steers it; Ctrl+O expands', async () => {
      const command =
        'until [ -e go ]; do sleep 0.05; done; seq -f row-%g-end 12';
      using box = machine({ script: [call('Bash', { command }), 'Steered.'] });
      await using ui = await start(box, FULL);
      ui.type('start\r');
      await ui.waitFor('until');
      ui.type('and more\r');
      await ui.waitFor('Queued: and more');
      await Bun.write(`${box.cwd}/go`, '');
      await ui.waitFor('Steered.');
      expect(sent(box)).toContain('and more');
      expect(ui.text()).not.toMatch(/Queued|row-6-end/);
      ui.type('\x0f');
      await ui.waitFor('row-6-end');
      ui.type('\x0f');
      await ui.waitFor((text) => !text.includes('row-6-end'));
      expect(ui.text().match(/Steered/g)).toHaveLength(1);
    });

    test('menus, modes, the shell and an external editor', async () => {
      using box = machine({
        script: ['A path.'],
        files: { 'src/deep/thing.ts': '' },
        env: { EDITOR: 'echo written outside >' },
      });
      await using ui = await start(box, ASK);
      ui.type('/nope\r');
      await ui.waitFor('There is no command /nope');
      ui.type('\x1b[Z\x1b[Z');
      await ui.waitFor('· plan ·');
      ui.type('\x1b[Z!echo $((6*7))x\r');
      await ui.waitFor(
        (text) => text.includes('42x') && !text.includes('Esc interrupts'),
      );
      ui.type('/etc/hosts and @thi');
      await ui.waitFor('src/deep/thing.ts');
      ui.type('\t\r');
      await ui.waitFor('A path.');
      expect(sent(box)).toContain('/etc/hosts and @src/deep/thing.ts');
      ui.type('\x07');
      await ui.waitFor('› written outside');
    });

    test('typing that outruns the menu runs what was typed', async () => {
      using box = machine({ script: [] });
      await using ui = await start(box);
      ui.type('/');
      await ui.waitFor('/compact');
      ui.type('nope\r');
      await ui.waitFor('There is no command /nope');
      ui.type('/');
      await ui.waitFor('/compact');
      ui.type('\x7f?');
      await ui.waitFor('Shift+Tab');
    });

    test('full screen scrolls, and leaves the transcript behind', async () => {
      using box = machine({
        script: [numbered(40).join('\n\n')],
        config: { fullscreen: true },
      });
      await using ui = await start(box);
      ui.type('go\r');
      await ui.waitFor('row-39-end');
      expect(ui.text()).not.toContain('row-0-end');
      ui.type('\x1b[5~'.repeat(9));
      await ui.waitFor(/row-0-end.*More below/s);
      ui.type('\x04');
      await ui.waitFor('--resume');
      expect(ui.text().match(/row-\d+-end/g)).toEqual(numbered(40));
    });

    test('a slow model shows its progress, its speed and its failure', async () => {
      const next = Promise.withResolvers();
      const event = (data) => `data: ${JSON.stringify(data)}\n\n`;
      async function* reply() {
        yield event({
          choices: [],
          prompt_progress: { total: 2000, cache: 0, processed: 500 },
        });
        await next.promise;
        for (const content of ['slow ', 'words']) {
          yield event({ choices: [{ delta: { content } }] });
          await Bun.sleep(400);
        }
        yield `${event({ choices: [{ delta: {}, finish_reason: 'stop' }] })}data: [DONE]\n\n`;
      }
      using server = Bun.serve({
        hostname: '127.0.0.1',
        port: 0,
        fetch: async (request) =>
          (await request.text()).includes('once more')
            ? Response.json({ error: { message: 'bad key' } }, { status: 401 })
            : new Response(reply(), {
                headers: { 'content-type': 'text/event-stream' },
              }),
      });
      using box = machine({
        env: { MINICODE_BASE_URL: `${server.url}v1`, MINICODE_MODEL: 'test' },
      });
      await using ui = await start(box, [], { cols: 120 });
      ui.type('go\r');
      await ui.waitFor('Reading the prompt: 25% of 2k');
      next.resolve();
      await ui.waitFor(/slow words.*\d tok\/s/s);
      ui.type('once more\r');
      await ui.waitFor('401');
    });

    test('an exception restores the terminal, and is shown', async () => {
      const script = `import { Tty } from ${JSON.stringify(`${import.meta.dir}/../../src/frontends/tui/screen/tty.ts`)};
        new Tty().open({ clear() {}, refresh() {} }, () => { throw new Error('bro' + 'ken'); });`;
      using box = machine();
      await using ui = terminal(box, ['-e', script], {
        program: process.execPath,
      });
      await until(() => ui.screen.modes.bracketedPasteMode);
      ui.type('x');
      expect(await ui.child.exited).toBe(1);
      await ui.waitFor('broken');
      expect(ui.screen.modes.bracketedPasteMode).toBe(false);
    });

    test('history and the conversation outlast the process', async () => {
      using box = machine({ script: ['First answer.'] });
      await using first = await start(box);
      first.type('remember this\r');
      await first.waitFor('First answer.');
      first.type('\x03\x03');
      expect(await first.child.exited).toBe(0);
      await using ui = await start(box, ['--continue']);
      await ui.waitFor('First answer.');
      ui.type('\x12memb\r!');
      await ui.waitFor('› remember this!');
    });
  },
);
