import { expect } from 'bun:test';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { browse, browserTests } from '../support/browser.ts';
import { machine } from '../support/minicode.ts';
import { serve } from '../support/serve.ts';

const test = browserTests(import.meta.path);

const dragIn =
  (page) =>
  async (from, to, down = 0.5, across = 0.5) => {
    await from.hover();
    await page.mouse.down();
    const { x, y, width, height } = await to.boundingBox();
    await page.mouse.move(x + width * across, y + height * down, { steps: 6 });
    await page.mouse.up();
  };

test('a workflow is built by dragging, saved and run', async () => {
  using box = machine({
    script: [],
    files: { '.minicode/workflows/broken.yaml': 'steps: [' },
  });
  await using server = await serve(box);
  await using browser = await browse(server.url);
  const { page } = browser;
  const button = (name) => page.getByRole('button', { name, exact: true });
  const node = (address) => page.locator(`[data-address="${address}"]`);
  const drag = dragIn(page);
  const canvas = page.locator('.wf-canvas');

  await page.getByRole('link', { name: 'Workflows' }).click();
  await page.getByRole('link', { name: 'broken' }).click();
  expect(await page.getByRole('textbox', { name: 'YAML' }).inputValue()).toBe(
    'steps: [',
  );
  await page.goBack();
  await button('New workflow').click();
  await page.getByLabel('Name').fill('twice');
  await button('Create').click();

  await drag(page.locator('.wf-palette .wf-loop'), canvas);
  await page.getByLabel('Most rounds').fill('2');
  await drag(page.locator('.wf-palette .wf-tool'), page.locator('.wf-zone'));
  await page
    .getByLabel('command', { exact: true })
    .fill('echo round | tee -a rounds.txt');
  await drag(page.locator('.wf-palette .wf-pause'), canvas, 0.9);
  await node('steps[1]').getByText('"message" is missing').waitFor();
  await page.getByLabel('Message').fill('Ready?');
  await drag(node('steps[1]'), node('steps[0].steps[0]'), 0.1);
  await node('steps[0].steps[0]').getByText('Ready?').waitFor();
  await drag(node('steps[0].steps[0]'), canvas, 0.02);
  await node('steps[0]').getByRole('button').press('Delete');
  await node('steps[1]').waitFor({ state: 'detached' });
  await button('Undo').click();
  await button('Save').click();
  await page.getByText('unsaved').waitFor({ state: 'detached' });
  const read = (path) => readFileSync(join(box.cwd, path), 'utf8');
  expect(parse(read('.minicode/workflows/twice.yaml')).steps).toEqual([
    { type: 'pause', message: 'Ready?' },
    {
      type: 'loop',
      max: 2,
      steps: [
        {
          type: 'tool',
          tool: 'Bash',
          args: { command: 'echo round | tee -a rounds.txt' },
        },
      ],
    },
  ]);

  await button('Run').click();
  await node('steps[0]').getByText('running').waitFor();
  await page.reload();
  await button('Go on').click();
  for (const _round of [1, 2]) {
    const approval = await page
      .locator('.request', { hasText: 'tee' })
      .locator('.primary')
      .elementHandle();
    await approval.click();
    await approval.waitForElementState('hidden');
  }
  await page.locator('.wf-run').getByText('succeeded').waitFor();
  await node('steps[1].steps[0]').getByText('round', { exact: true }).waitFor();
  expect(read('rounds.txt')).toBe('round\nround\n');
});

test('steps are dragged into and between then, else and a parallel', async () => {
  const path = '.minicode/workflows/ways.yaml';
  using box = machine({ script: [], files: { [path]: 'steps: []\n' } });
  await using server = await serve(box);
  await using browser = await browse(server.url);
  const { page } = browser;
  const drag = dragIn(page);
  const node = (address) => page.locator(`[data-address="${address}"]`);
  const zone = (at) => page.locator('.wf-zone').nth(at);
  const canvas = page.locator('.wf-canvas');
  const add = async (type, address, ...to) => {
    await drag(page.locator(`.wf-palette .wf-${type}`), ...to);
    await node(address).waitFor();
  };
  await page.getByRole('link', { name: 'Workflows' }).click();
  await page.getByRole('link', { name: 'ways' }).click();

  await add('branch', 'steps[0]', canvas);
  await add('pause', 'steps[0].else[0]', zone(1));
  await add('tool', 'steps[0].then[0]', zone(0));
  await add('parallel', 'steps[1]', canvas, 0.95);
  await add('llm', 'steps[1].steps[0]', zone(2));
  await add('vote', 'steps[1].steps[1]', node('steps[1].steps[0]'), 0.5, 0.9);
  await add('agent', 'steps[1].steps[2]', node('steps[1].steps[0]'), 0.5, 0.1);
  // These need the canvas to have kept the whole of both steps in view.
  await drag(node('steps[0].else[0]'), node('steps[0].then[0]'), 0.9);
  await node('steps[0].then[1]').waitFor();
  await drag(node('steps[1].steps[2]'), zone(1));
  await node('steps[0].else[0]').waitFor();
  await drag(node('steps[0].then[0]'), node('steps[1].steps[0]'), 0.5, 0.9);
  await node('steps[1].steps[2]').waitFor();

  await page.getByRole('button', { name: 'Save' }).click();
  await page.getByText('unsaved').waitFor({ state: 'detached' });
  const [branch, parallel] = parse(await box.read(path)).steps;
  const types = (steps) => steps.map(({ type }) => type).join();
  expect([branch.then, branch.else, parallel.steps].map(types)).toEqual([
    'pause',
    'vote',
    'agent,tool,llm',
  ]);
});
