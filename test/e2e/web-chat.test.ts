import { expect } from 'bun:test';
import { connect, createServer } from 'node:net';
import { browse, browserTests } from '../support/browser.ts';
import { call, machine, until } from '../support/minicode.ts';
import { sseText } from '../support/model-server/replies.ts';
import { serve } from '../support/serve.ts';
import { teamScript } from '../support/team.ts';

const test = browserTests(import.meta.path);
const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

const button = (page, name) => page.getByRole('button', { name, exact: true });
const editor = (page) => page.getByRole('textbox', { name: 'Message' });
const see = (page, text) => page.getByRole('log').getByText(text).waitFor();

async function say(page, text) {
  await editor(page).fill(text);
  await editor(page).press('Enter');
}

/** A browser on a new chat with the default bot. */
async function chat(setup, args = []) {
  const stack = new AsyncDisposableStack();
  const box = stack.use(machine(setup));
  const server = stack.use(await serve(box, args));
  const { page } = stack.use(await browse(server.url));
  await page.getByRole('button', { name: /^minicode/ }).click();
  await editor(page).waitFor();
  return {
    box,
    server,
    page,
    [Symbol.asyncDispose]: () => stack.disposeAsync(),
  };
}

/** A reply that the test writes piece by piece. */
function slowReply() {
  const { readable, writable } = new TransformStream();
  const writer = writable.getWriter();
  const send = (...events) => writer.write(Buffer.from(sseText(events)));
  return {
    response: new Response(readable, {
      headers: { 'content-type': 'text/event-stream' },
    }),
    write: (content) => send({ choices: [{ index: 0, delta: { content } }] }),
    async end() {
      await send(
        { choices: [{ index: 0, delta: {}, finish_reason: 'stop' }] },
        '[DONE]',
      );
      await writer.close();
    },
  };
}

test('approves an edit after a reload, then undoes it', async () => {
  const todos = [{ content: 'Greet', status: 'in_progress' }];
  await using session = await chat(
    {
      files: { 'a.txt': 'old\n' },
      script: [
        { reasoning: 'a private thought', ...call('TodoWrite', { todos }) },
        call('Read', { file_path: 'a.txt' }),
        call('Edit', {
          file_path: 'a.txt',
          old_string: 'old',
          new_string: 'new\u202e',
        }),
        '**已改：**完成\n\n```js\nconst a = "<b>";\n```',
      ],
    },
    ['--permission-mode', 'ask'],
  );
  const { page, box } = session;
  expect(page.url()).not.toContain('token');
  await say(page, 'change it');
  await page.locator('.request').waitFor();
  await page.reload();
  expect(await page.locator('.request .added').innerText()).toBe(
    '+new<U+202E>',
  );
  expect(await page.locator('.todos').innerText()).toContain('Greet');
  expect(await box.read('a.txt')).toBe('old\n');
  await button(page, 'Yes, once').click();
  // The reply is drawn as it streams in.
  await page.locator('.code-block pre', { hasText: ';' }).waitFor();
  expect(await page.locator('.code-block pre').innerText()).toBe(
    'const a = "<b>";',
  );
  expect(await page.locator('.markdown strong').innerText()).toBe('已改：');
  expect(await box.read('a.txt')).toBe('new\u202e\n');
  expect(await page.getByText('a private thought').count()).toBe(0);
  await page.getByText('Reasoning').click();
  await see(page, 'a private thought');
  await page.getByRole('link', { name: 'change it' }).waitFor();
  await button(page, 'Undo').click();
  await button(page, 'Yes').click();
  await page.locator('.command-outcome').waitFor();
  expect(await box.read('a.txt')).toBe('old\n');
});

test('a reload in mid-turn loses nothing, and a turn can be stopped', async () => {
  const [first, second] = [slowReply(), slowReply()];
  await using session = await chat({
    script: [first.response, second.response],
  });
  const { page } = session;
  await say(page, 'count');
  await button(page, 'Stop').waitFor();
  await until(async () => (await editor(page).inputValue()) === '');
  await editor(page).fill('half a thought');
  await page.locator('[type=file]').setInputFiles({
    name: 'notes.txt',
    mimeType: 'text/plain',
    buffer: Buffer.from('NOTES'),
  });
  await button(page, 'Remove notes.txt').waitFor();
  first.write('one two ');
  await see(page, 'one two');
  await page.reload();
  await see(page, 'one two');
  first.write('three');
  await first.end();
  await button(page, 'Stop').waitFor({ state: 'detached' });
  expect(await page.locator('.markdown').allInnerTexts()).toEqual([
    'one two three',
  ]);
  expect(await editor(page).inputValue()).toBe('half a thought');
  await button(page, 'Send').click();
  second.write('endless ');
  await see(page, 'endless');
  expect(session.box.server.requests[1].raw).toContain('NOTES');
  await button(page, 'Stop').click();
  await see(page, 'Interrupted.');
});

test('hostile Markdown stays text', async () => {
  const text = [
    '<script>document.title = "run"</script>',
    '<img src="/probe.png" onerror="document.title = `run`">',
    '![picture](http://127.0.0.1:9/leak.png) ![own](/icon.svg)',
    '[a](javascript:alert(1)) [b](JaVa&#115;cript:alert(1)) <javascript:alert(1)>',
    '[c](data:text/html,x) [d][ref] &lt;i&gt; [fine](https://example.invalid/)',
    '[ref]: javascript:alert(1)',
    '```html\n</span><iframe src="/"></iframe>\n```',
    `${'> '.repeat(200)}deep`,
    'the end',
  ].join('\n\n');
  await using session = await chat({ script: [text] });
  const { page } = session;
  await say(page, 'go');
  await see(page, 'the end');
  const log = page.getByRole('log');
  expect(await log.locator('script, img, iframe, i').count()).toBe(0);
  expect(
    await log.locator('a').evaluateAll((all) => all.map((a) => a.href)),
  ).toEqual(['http://127.0.0.1:9/leak.png', 'https://example.invalid/']);
  expect(await log.innerText()).toContain('<script>document.title');
  expect(await page.title()).toBe('minicode');
});

test('the composer: input methods, paste, drop, commands, questions, errors', async () => {
  await using session = await chat({
    script: [
      call('AskUserQuestion', { question: 'Which name?' }),
      { status: 400, body: { error: { message: 'the model is sulking' } } },
    ],
  });
  const { page, box, server } = session;
  await editor(page).fill('/cont');
  await editor(page).press('Tab');
  expect(await editor(page).inputValue()).toBe('/context ');
  await editor(page).press('Enter');
  await page.locator('.command-outcome').waitFor();
  await page.getByLabel('Permission mode').selectOption('plan');
  const path = `/api/sessions/${page.url().split('/').at(-1)}`;
  await until(async () => (await server.api('GET', path)).mode === 'plan');

  await editor(page).fill('nihao');
  await editor(page).evaluate((field, pixel) => {
    const bubbles = true;
    for (const ime of [{ isComposing: true }, { keyCode: 229 }])
      field.dispatchEvent(
        new KeyboardEvent('keydown', { key: 'Enter', bubbles, ...ime }),
      );
    const holding = (...file) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File(...file));
      return transfer;
    };
    const bytes = Uint8Array.from(atob(pixel), (char) => char.charCodeAt(0));
    const clipboardData = holding([bytes], 'shot.png', { type: 'image/png' });
    const dataTransfer = holding(['DROPPED'], 'b.txt');
    field.dispatchEvent(
      new ClipboardEvent('paste', { clipboardData, bubbles }),
    );
    field.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles }));
  }, PIXEL);
  await button(page, 'Remove shot.png').waitFor();
  await button(page, 'Remove b.txt').waitFor();
  await say(page, '你好');
  await page.locator('.user-message img').waitFor();
  await button(page, 'Type an answer').click();
  await page.keyboard.type('Ada\n');
  await see(page, 'the model is sulking');
  const { raw } = box.server.requests[1];
  for (const part of ['你好', 'DROPPED', 'image/png', 'answered: Ada'])
    expect(raw).toContain(part);
  expect(raw).not.toContain('nihao');
});

test("shows a sub-agent's progress, and only the end of a long session", async () => {
  const held = slowReply();
  const calls = Array.from({ length: 120 }, (_, at) => ({
    name: 'Glob',
    input: { pattern: `*.${at}` },
  }));
  await using session = await chat({
    script: [
      { calls },
      call('Task', { description: 'look', prompt: 'look around' }),
      call('Glob', { pattern: '*.md' }),
      held.response,
      'all done',
    ],
  });
  const { page } = session;
  await say(page, 'the very start');
  await see(page, /general, call 1/);
  held.write('nothing');
  await held.end();
  await see(page, 'all done');
  expect(await page.locator('.user-message').count()).toBe(0);
  await button(page, 'Show earlier messages').click();
  await see(page, 'the very start');
});

test('explains a missing or wrong token, and leads to the providers', async () => {
  using box = machine();
  await using server = await serve(box);
  await using browser = await browse(server.origin, {
    locale: 'zh-CN',
    colorScheme: 'dark',
  });
  const { page } = browser;
  const theme = () => page.locator('html').getAttribute('data-theme');
  await page.getByText('此页面需要访问令牌').waitFor();
  expect(await theme()).toBe('dark');
  await button(page, 'EN').click();
  await button(page, 'Switch to the light theme').click();
  await page.goto(`${server.origin}/?token=wrong`);
  await page.getByText('The access token is no longer valid').waitFor();
  expect(await theme()).toBe('light');
  await page.goto(server.url);
  await page.getByRole('button', { name: /^minicode/ }).click();
  await page.getByRole('link', { name: 'Add a provider' }).click();
  expect(page.url()).toEndWith('#/providers');
});

test('a command describes itself in Chinese, in the menu and in /help', async () => {
  await using it = await chat({ script: [] });
  const { page } = it;
  await say(page, '/help');
  await see(page, 'list the commands');
  await editor(page).fill('/und');
  await button(page, '中文').click();
  await see(page, '/help – 列出所有命令');
  await page.getByRole('option').getByText('还原上一轮修改的文件').waitFor();
});

/** A way to `url` that can be cut, as a tunnel can. */
async function tunnel(url) {
  const sockets = [];
  let open = true;
  const relay = createServer((near) => {
    if (!open) return near.destroy();
    const far = connect(new URL(url).port, '127.0.0.1');
    for (const end of [near, far]) sockets.push(end.on('error', () => {}));
    near.pipe(far).pipe(near);
  });
  await new Promise((done) => relay.listen(0, '127.0.0.1', done));
  return {
    url: Object.assign(new URL(url), { port: relay.address().port }).href,
    setOpen(value) {
      open = value;
      if (!open) for (const socket of sockets) socket.destroy();
    },
    [Symbol.dispose]: () => relay.close(),
  };
}

test('a team is led by keyboard alone, through a dropped connection', async () => {
  using box = machine({
    script: teamScript(
      [
        call('TeamCreate', { tasks: ['a', 'b', 'c'] }),
        call('TeamWait', {}),
        'All written.',
      ],
      (name, step) =>
        step ? 'done' : call('Write', { file_path: name, content: 'x' }),
    ),
  });
  await using server = await serve(box);
  using way = await tunnel(server.url);
  await using browser = await browse(way.url);
  const { page, problems } = browser;
  const cards = page.locator('.request');
  const hasFocus = (target) =>
    target.evaluate((one) => one === document.activeElement);
  const choose = async (target, key) => {
    while (!(await hasFocus(target))) await page.keyboard.press(key);
    await page.keyboard.press('Enter');
  };

  await choose(page.getByRole('button', { name: /^minicode/ }), 'Tab');
  await editor(page).waitFor();
  await page.keyboard.type('go\n');
  await cards.nth(2).waitFor();
  await button(page, 'Yes, once').first().dispatchEvent('click', { detail: 2 });
  await choose(button(page, 'Yes, once').last(), 'Shift+Tab');
  await cards.nth(2).waitFor({ state: 'detached' });
  expect(await hasFocus(editor(page))).toBe(true);
  const waiting = await server.api('GET', '/api/requests');
  expect(waiting).toHaveLength(2);

  way.setOpen(false);
  await page.getByText('The connection to minicode is lost').waitFor();
  await page.keyboard.type('kept\n');
  await page.getByText('Cannot reach minicode').waitFor();
  for (const { sessionId, id, choices } of waiting)
    await server.api('POST', `/api/sessions/${sessionId}/requests/${id}`, {
      choice: choices[0].id,
    });
  await until(() => box.server.requests.length === 9);
  way.setOpen(true);
  await see(page, 'All written.');
  expect(await page.getByText(/Cannot reach|is lost/).count()).toBe(0);
  expect(await cards.count()).toBe(0);
  expect(await editor(page).inputValue()).toBe('kept');

  await button(page, 'New chat').click();
  await editor(page).waitFor({ state: 'detached' });
  way.setOpen(false);
  await page.goBack();
  await page.getByText('The connection to minicode is lost').waitFor();
  way.setOpen(true);
  await see(page, 'All written.');
  for (const at of [1, 2, 3]) expect(await box.read(`member${at}`)).toBe('x');
  expect(
    problems.splice(0).filter((one) => !one.includes('net::ERR_')),
  ).toEqual([]);
});

test('output follows its end, and a chat that waits sends a notification', async () => {
  const command = 'seq 1 200; until [ -e go ]; do sleep 0.05; done';
  using box = machine({
    script: [
      call('Bash', { command }),
      call('AskUserQuestion', { question: 'More?' }),
    ],
  });
  await using server = await serve(box, ['--permission-mode', 'full']);
  await using browser = await browse(server.url, {
    permissions: ['notifications'],
  });
  const { page } = browser;
  await page.evaluate(() => {
    window.Notification = class extends Notification {
      constructor(title, options) {
        super(title, options);
        window.notified = this.body;
      }
    };
  });
  await page.getByRole('button', { name: /^minicode/ }).click();
  await say(page, 'count');
  const output = page.locator('.tool-card .fold-body');
  await output.getByText(/199\s+200/).waitFor();
  await until(() =>
    output.evaluate(
      (one) => one.scrollHeight - one.scrollTop - one.clientHeight < 2,
    ),
  );
  await page.getByRole('link', { name: 'Bots' }).click();
  await Bun.write(`${box.cwd}/go`, '');
  await until(
    async () => (await page.evaluate(() => window.notified)) === 'More?',
  );
});
