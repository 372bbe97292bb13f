import { expect } from 'bun:test';
import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { browse, browserTests } from '../support/browser.ts';
import { APP, startFeishu } from '../support/feishu.ts';
import { call, executable, greenCopy, machine } from '../support/minicode.ts';
import { startModelServer } from '../support/model-server.ts';
import { serve } from '../support/serve.ts';

const test = browserTests(import.meta.path);
const KEY = 'sk-0123456789abcdef';

test('from an empty data folder to a chat with a new bot, and a connection to it', async () => {
  const data = ['qwen', 'coder'].map((id) => ({ id, context_length: 65536 }));
  using llm = startModelServer(
    [call('ping', { word: 'hello' }), 'Ahoy there.'],
    {
      routes: { '/v1/models': { data } },
    },
  );
  using feishu = startFeishu();
  using box = machine({ files: { 'ship/log.txt': '' } });
  await using web = await serve(box, [], {
    executable: executable(greenCopy()),
    env: { MINICODE_HOME: undefined },
  });
  await using browser = await browse(web.url);
  const { page } = browser;
  const dialog = page.getByRole('dialog');
  const press = (name) =>
    page.getByRole('button', { name, exact: true }).click();
  const open = (name) => page.getByRole('link', { name, exact: true }).click();
  const fill = async (fields) => {
    for (const [name, text] of Object.entries(fields))
      await dialog.getByLabel(name, { exact: true }).fill(text);
  };
  const save = async () => {
    await press('Save');
    await dialog.waitFor({ state: 'detached' });
  };

  await open('Providers');
  await press('Add provider');
  await fill({
    Name: 'Office',
    Address: llm.origin,
    'API key': KEY,
    Passphrase: 'open sesame',
    'The passphrase again': 'open sesame',
  });
  await save();
  await press('Import models');
  await page.getByText('Models found: 2').waitFor();
  await press('Test');
  await page.getByText('It replies, and calls tools.').waitFor();
  await page.getByText('Sealed', { exact: true }).waitFor();
  expect(await page.content()).not.toContain(KEY);

  await open('Bots');
  await press('Add bot');
  await dialog
    .getByRole('combobox', { name: 'Provider' })
    .selectOption('Office');
  await fill({
    Name: 'Pirate',
    Prompt: 'Talk like a pirate.',
    Model: 'coder',
    'Working folder': 'ship',
  });
  await dialog.getByLabel('All tools').uncheck();
  await dialog.getByLabel('Read', { exact: true }).check();
  await save();

  await open('Platforms');
  await press('Add connection');
  await dialog
    .getByRole('combobox', { name: 'Platform' })
    .selectOption('Another server');
  await dialog
    .getByRole('combobox', { name: 'Bot' })
    .selectOption({ label: 'Pirate' });
  await fill({
    Name: 'Crew',
    Address: feishu.origin,
    'App ID': APP.appId,
    'App secret': APP.appSecret,
  });
  await save();
  await page.getByText('Connected', { exact: true }).waitFor();
  await press('Pair a user');
  const code = page.locator('.config-code');
  await code.waitFor();
  await feishu.say('ann', await code.innerText());
  await code.waitFor({ state: 'detached' });
  await press('Unpair ann');
  await page.getByText('ann', { exact: true }).waitFor({ state: 'detached' });
  expect(
    await page.getByRole('region', { name: 'Crew' }).innerText(),
  ).toContain('Pirate');

  await open('Chat');
  await page.getByRole('button', { name: /Pirate/ }).click();
  await page.getByLabel('Message', { exact: true }).fill('Hello');
  await press('Send');
  await page.getByText('Ahoy there.').first().waitFor();
  const { body, headers } = llm.requests[1];
  expect(body.model).toBe('coder');
  expect(body.tools.map((tool) => tool.function.name)).toEqual(['Read']);
  expect(JSON.stringify(body.messages)).toContain('Talk like a pirate.');
  expect(JSON.stringify(body.messages)).toContain(
    realpathSync(join(box.cwd, 'ship')),
  );
  expect(new Headers(headers).get('authorization')).toBe(`Bearer ${KEY}`);
});
