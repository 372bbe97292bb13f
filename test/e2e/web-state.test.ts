import { expect } from 'bun:test';
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { browserTests } from '../support/browser.ts';
import { APP, startFeishu } from '../support/feishu.ts';
import {
  call,
  executable,
  greenCopy,
  machine,
  until,
} from '../support/minicode.ts';
import { startModelServer } from '../support/model-server.ts';
import { LOCALES, webUi } from '../support/web-ui.ts';

const test = browserTests(import.meta.path);
const write = (name, content = 'new\n') =>
  call('Write', { file_path: name, content });
const gone = { state: 'detached' };
const hasValue = (field, value) =>
  until(async () => (await field.inputValue()) === value);

async function startChat(ui, body = {}) {
  const { id } = await ui.api('POST', '/api/sessions', body);
  await ui.page.open(`/chat/${id}`);
  return id;
}

for (const locale of LOCALES) {
  test(`${locale}: a chat keeps its rights and its provider, until the user replaces them`, async () => {
    using office = startModelServer(() => 'From the office.');
    using cloud = startModelServer(() => 'From the cloud.');
    const providers = {
      office: { baseUrl: office.url, model: 'a' },
      cloud: { baseUrl: cloud.url, model: 'b' },
    };
    using box = machine({ config: { provider: 'office', providers } });
    await using ui = await webUi(box, locale);
    const { page, t } = ui;
    const bot = await ui.api('POST', '/api/bots', {
      name: 'Reader',
      tools: ['Read'],
    });
    const id = await startChat(ui, { bot: bot.id });
    const other = await ui.newTab(`/chat/${id}`);
    await page.field('Permission mode').selectOption('plan');
    await hasValue(other.field('Permission mode'), 'plan');
    await page.say('a secret plan');
    await other.see('From the office.');
    await ui.api('POST', '/api/providers/cloud/default');

    await ui.restart();
    await other.reload();
    await hasValue(other.field('Permission mode'), 'plan');
    await other.say('go on');
    await until(() => office.requests.length === 2);
    expect(office.requests[1].tools).toEqual(['Read']);

    for (const [path, name] of [
      ['/providers', 'office'],
      ['/bots', 'Reader'],
    ]) {
      await page.open(path);
      await page.button('Remove', page.getByRole('region', { name })).click();
      await page.see('a secret plan', page.dialog);
      await page.button('Remove', page.dialog).click();
      await page.dialog.waitFor(gone);
    }
    await other.see(t('The bot of this session has been removed.'));
    await other.see('From the office.');
    await other.say('and now?');
    await other.getByRole('alert').waitFor();
    await other
      .locator('.blocker')
      .getByRole('button', { name: /^minicode/ })
      .click();
    await other.see(
      t(
        `The provider of this session, office (${office.url}), is no longer configured.`,
      ),
    );
    expect([office.requests.length, cloud.requests.length]).toEqual([2, 0]);
    await other.getByRole('button', { name: /^cloud/ }).click();
    await other.locator('.blocker').waitFor(gone);
    expect(await other.message.inputValue()).toBe('and now?');
    await other.button('Send').click();
    await other.see('From the cloud.');
  });

  test(`${locale}: every tab follows the server, and a restart loses no input`, async () => {
    using box = machine({
      script: [
        write('a.txt'),
        'Wrote ⚠️ it.',
        write('b.txt', 'unwanted ⚠️\n'),
        call('AskUserQuestion', { question: 'Which name?' }),
        { status: 400, body: { error: { message: 'the model is sulking' } } },
        write('c.txt'),
      ],
    });
    await using ui = await webUi(box, locale);
    const { page, t } = ui;
    const id = await startChat(ui);
    const tabs = [];
    // A browser allows six streams over HTTP. One language is enough to pass that.
    const count = locale === 'en-US' ? 6 : 1;
    for (let n = 0; n < count; n++) tabs.push(await ui.newTab(`/chat/${id}`));
    for (const tab of tabs) await tab.message.waitFor();
    await page.say('first');
    const other = tabs.pop();
    await other.see(t('Needs you'));
    await until(async () => (await other.title()) === '(1) minicode');
    for (const tab of tabs) await tab.close();
    await other.button('Yes, once').click();
    await page.see(t('Files changed: a.txt'));
    await page
      .locator('.session-list .chat-activity, .session-list .badge')
      .waitFor(gone);

    await page.say('second');
    await page.button('No, and tell the model why').click();
    await page.field('No, and tell the model why').fill('not th');
    await page.reload();
    await page.field('No, and tell the model why').press('End');
    await page.keyboard.type('at\n');
    await other.see('Which name?', other.locator('.request'));
    await other.say('Ada');
    await page.see('the model is sulking');
    expect(box.server.requests[4].raw).toMatch(/not that.*answered: Ada/);

    await page.say('third');
    await other.button('No, and tell the model why').click();
    await other.field('No, and tell the model why').fill('half a refusal');
    await page.say('a queued word');
    await other.see(`${t('Queued')} · a queued word`);
    const empty = await ui.newTab('/chat');
    await empty.getByRole('button', { name: /^minicode/ }).press('Enter');
    await empty.field('Permission mode').selectOption('plan');
    await hasValue(empty.field('Permission mode'), 'plan');
    await empty.message.fill('a new thought');
    const before = empty.url();

    await ui.restart();
    await empty.waitForURL((url) => url.href !== before);
    await hasValue(empty.message, 'a new thought');
    expect(await empty.field('Permission mode').inputValue()).toBe('plan');
    await hasValue(other.message, 'half a refusal');
    for (const text of [
      'the model is sulking',
      t('Interrupted.'),
      t('refused'),
      '+unwanted ⚠️',
      'a queued word',
    ])
      await other.see(text, other.getByRole('log'));
    expect(await box.exists('c.txt')).toBe(false);
  });

  test(`${locale}: one Unlock opens every secret, and starts what waited`, async () => {
    using feishu = startFeishu();
    using llm = startModelServer(() => 'Hello.');
    using box = machine({ env: { MINICODE_HOME: undefined } });
    const folder = greenCopy();
    await using ui = await webUi(box, locale, {
      executable: executable(folder),
    });
    const { page, t } = ui;
    const passphrase = 'open sesame';
    const unlock = async (tab, typed = passphrase) => {
      await tab.button('Unlock').first().click();
      await tab.field('Passphrase').fill(typed);
      await tab.keyboard.press('Enter');
    };
    await ui.api('POST', '/api/platforms', {
      name: 'Team',
      domain: feishu.origin,
      ...APP,
      passphrase,
    });

    await ui.restart();
    await page.open('/platforms');
    await page.see(t('Failed'));
    const provider = {
      address: `${llm.url}?key=sk-0123456789abcdef`,
      model: 'm',
    };
    await expect(
      ui.api('POST', '/api/providers', {
        ...provider,
        passphrase: 'another one',
      }),
    ).rejects.toThrow('does not open');
    await unlock(page);
    await page.see(t('Connected'));
    await ui.api('POST', '/api/providers', provider);
    expect(
      await Bun.file(join(folder, 'data/config.json')).text(),
    ).not.toContain('0123456789');
    const id = await startChat(ui);
    await page.say('Hi');
    await page.see('Hello.');

    await ui.restart();
    await page.see(t('Its API key is sealed.'));
    await page.see('Hello.');
    await unlock(await ui.newTab('/bots'));
    await page.locator('.blocker').waitFor(gone);
    await page.button('Unlock').waitFor(gone);
    await page.say('Again');
    await until(() => llm.requests.length === 2);
    expect(llm.requests[1].query).toContain('sk-0123456789abcdef');
    expect(page.url()).toEndWith(id);
    await until(() => feishu.sockets.size === 1);
  });

  test(`${locale}: a workflow runs what is on screen, and resumes after a restart`, async () => {
    const path = '.minicode/workflows/ship.yaml';
    const text = `inputs:
  version: { description: Which }
  count: { default: 1 }
steps:
  - { id: one, type: tool, tool: Bash, args: { command: echo old } }
  - { id: two, type: tool, tool: Bash, args: { command: echo two >> log } }
`;
    using box = machine({ files: { [path]: text } });
    await using ui = await webUi(box, locale);
    const { page, t } = ui;
    const node = (tab, at) => tab.locator(`[data-address="steps[${at}]"]`);
    const argument = (name) => page.getByRole('textbox', { name, exact: true });
    await page.open('/workflows/ship');
    await page.field('Default value').first().fill('1.10');
    await node(page, 0).click();
    // biome-ignore lint/suspicious/noTemplateCurlyInString: a workflow's expression
    const command = 'echo "fix: #12" ${{ inputs.version }} >> log';
    await argument('command').fill(command);
    await page.getByText(t('Optional arguments')).click();
    await argument('timeout').fill('soon');
    await page.reload();
    expect(await argument('command').inputValue()).toBe(command);
    await page.button('Run').click();
    await page.see(t('Fix the problems before you run this workflow.'));
    await page.button('Discard').click();
    await page.field('Tool').fill('Bsh');
    await page.see(t('unknown tool "Bsh"'));
    await page.field('Tool').fill('Bash');

    await page.button('Run').dblclick();
    await argument('count').fill('many');
    await page.button('Start').click();
    await page.dialog.getByRole('alert').waitFor();
    await argument('count').fill('2');
    await page.button('Start').dblclick();
    const other = await ui.newTab('/workflows/ship');
    await other.button('Yes, once').click();
    await page.see('echo two', page.locator('.request'));
    expect(await box.read('log')).toBe('fix: #12 1.10\n');

    await ui.restart();
    await other.see(t('interrupted'), node(other, 1));
    await other.button('Resume').click();
    await other.see(t('These steps had begun, and run again from their start'));
    expect(await other.dialog.locator('pre').innerText()).toBe('two');
    await other.button('Resume', other.dialog).click();
    await page.button('Yes, once').click();
    await other.see(t('succeeded'), other.locator('.wf-run'));
    expect(await box.read('log')).toBe('fix: #12 1.10\ntwo\n');
    expect(await ui.api('GET', '/api/workflow-runs')).toHaveLength(1);
  });
}

test("a vault's drafts outlast a reload, and leave nothing in the browser's profile", async () => {
  using box = machine({
    script: ['Seen.'],
    env: { MINICODE_PASSPHRASE: 'open sesame' },
  });
  await box.run(['vault', 'seal']);
  await using ui = await webUi(box, 'en-US');
  const { page } = ui;
  await startChat(ui);
  await page.message.fill('a secret thought');
  const asked = [];
  page.on('dialog', (dialog) => {
    asked.push(dialog.type());
    return dialog.accept();
  });
  await page.message.click();
  await page.reload();
  await hasValue(page.message, 'a secret thought');
  expect(asked).toEqual(['beforeunload']);
  await page.locator('[type=file]').setInputFiles({
    name: 'n.txt',
    mimeType: 'text/plain',
    buffer: Buffer.from('a secret file'),
  });
  await page.button('Remove n.txt').waitFor();
  const kept = await page.evaluate(async () => [
    Object.keys(localStorage),
    await indexedDB.databases(),
  ]);
  expect(kept).toEqual([['minicode.token'], []]);
  await page.button('Send').click();
  await page.see('Seen.');
  expect(box.server.requests[0].raw).toContain('a secret file');
  await page
    .getByRole('heading', { name: 'a secret thought', exact: true })
    .waitFor();
});

test("on a phone, a tall form's failure and buttons are in sight", async () => {
  using box = machine();
  await using ui = await webUi(box, 'en-US');
  const { page } = ui;
  await page.setViewportSize({ width: 375, height: 667 });
  await page.open('/bots');
  await page.button('Add bot').click();
  await page.field('All tools').uncheck();
  await page.field('Working folder').fill('nowhere');
  await page.field('Name').fill('Lost');
  await page.keyboard.press('Enter');
  for (const part of [page.dialog.getByRole('alert'), page.button('Save')]) {
    const { y, height } = await part.boundingBox();
    expect(y + height).toBeLessThan(667);
  }
});

test('a draft overwrites no outside edit, and outlasts a rename', async () => {
  const path = '.minicode/workflows/a.yaml';
  const text = (name) =>
    `name: ${name}\nsteps: [{ type: pause, message: Go }]\n`;
  using box = machine({ files: { [path]: text('first') } });
  await using ui = await webUi(box, 'en-US');
  const { page } = ui;
  await page.open('/workflows/a');
  await page.field('Description').fill('mine');
  await Bun.write(join(box.cwd, path), text('theirs'));
  await page.button('Revert').click();
  await hasValue(page.field('Name'), 'theirs');
  await page.button('Undo').click();
  await page.button('Save').click();
  await page.see('The file has changed on disk');
  expect(await box.read(path)).toBe(text('theirs'));

  renameSync(join(box.cwd, path), join(box.cwd, '.minicode/workflows/b.yaml'));
  await page.reload();
  await page.button('Save as…').click();
  await page.dialog.getByLabel('Name').fill('c');
  await page.button('Create').click();
  await page.getByRole('heading', { name: 'c', exact: true }).waitFor();
  expect(await box.read('.minicode/workflows/c.yaml')).toContain('mine');
});

test('a plan is changed from the message box and approved, and its check is shown', async () => {
  using box = machine({
    config: { strategy: 'plan-act', check: 'test -e a.txt' },
    script: (_, at) =>
      ['1. Write b.txt', '1. Write a.txt', write('a.txt')][at] ?? 'Done.',
  });
  await using ui = await webUi(box, 'zh-CN', {
    args: ['--permission-mode', 'full'],
  });
  const { page, t } = ui;
  await startChat(ui);
  await page.say('make the file');
  await page.see(t('Carry out this plan?'));
  await page.say('name it a');
  await page.see('Write a.txt', page.locator('.request'));
  await page.button('Yes').click();
  await page.see(t('Check passed: test -e a.txt'));
  expect(box.server.requests[1].raw).toContain('name it a');
});

test("plan mode's plan is approved in the page, and a program's turn just ends", async () => {
  using box = machine({
    script: ['1. Write a.txt', '1. Write a.txt', write('a.txt'), 'Done.'],
  });
  await using ui = await webUi(box, 'zh-CN', {
    args: ['--permission-mode', 'plan'],
  });
  const { page, t } = ui;
  const id = await startChat(ui);
  await ui.api('POST', `/api/sessions/${id}/prompts`, { text: 'Add a.txt' });
  await page.see(t('No files changed.'));
  await page.say('Add a.txt');
  await page.button('Approve, and work in auto mode').click();
  await page.see(t('Files changed: a.txt'));
  await hasValue(page.field('Permission mode'), 'auto');
});

test('chats are reviewed, undone once, searched, archived and restored', async () => {
  using box = machine({
    script: [
      write('a.txt'),
      'Plums are done.',
      write('b.txt'),
      'Two.',
      call('Bash', { command: 'sleep 60', run_in_background: true }),
      'Started.',
    ],
  });
  await using ui = await webUi(box, 'zh-CN', {
    args: ['--permission-mode', 'full'],
  });
  const { page, t } = ui;
  const id = await startChat(ui);
  const other = await ui.newTab(`/chat/${id}`);
  await page.say('one');
  await page.see(t('Files changed: a.txt'));
  await page.say('two');
  await page.see(t('Files changed: b.txt'));
  await other.button('Changes').click();
  await other.see(t('Files changed: 2'));
  await page.button('Undo').dblclick();
  await other.see(t('Will remove: b.txt'));
  await other.button('Yes').click();
  await other.see(t('Files changed: 1'));
  expect([await box.exists('a.txt'), await box.exists('b.txt')]).toEqual([
    true,
    false,
  ]);
  await page.see(t('Undid "two".'));
  await other.button('Redo').click();
  await page.button('Yes').click();
  await other.see(t('Files changed: 2'));

  await page.locator('[type=file]').setInputFiles({
    name: 'n.txt',
    mimeType: 'text/plain',
    buffer: Buffer.from('N'),
  });
  await page.button('Remove n.txt').waitFor();
  await page.say('/status');
  await page.see(t(`Session: ${id}`));
  await page.button('Remove n.txt').click();

  await startChat(ui);
  await page.see(t('What shall we work on?'));
  await page.say('serve it');
  await page.button('Stop bash_1').click();
  await page.locator('.background-command').waitFor(gone);

  const list = page.locator('.session-list');
  await page.getByRole('searchbox').fill('PLUMS');
  await page.see('Plums are done.', list);
  expect(await list.getByRole('link').count()).toBe(1);
  await page.button('Archive', list).dblclick();
  await other.see(t('This chat is archived.'));

  await ui.restart();
  await other.reload();
  await other.see('/undo', other.getByRole('log'));
  expect(await ui.api('GET', '/api/sessions')).toMatchObject([
    { title: 'serve it' },
  ]);
  await page.button('Archived').click();
  await page.button('Restore', list).click();
  await other.message.waitFor();
});
