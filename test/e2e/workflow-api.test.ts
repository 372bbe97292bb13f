import { expect, test } from 'bun:test';
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { machine } from '../support/minicode.ts';
import { readUntil, serve } from '../support/serve.ts';
import { tempDir } from '../support/temp.ts';

const TEXT = '# 注释\r\nsteps:\r\n  - type: pause\r\n    message: Go?\r\n';
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');

test('a save keeps the encoding, and refuses a changed file or a bad name', async () => {
  using box = machine({ files: { '.minicode/workflows/Old.yml': '' } });
  const path = join(box.cwd, '.minicode/workflows/Old.yml');
  writeFileSync(path, utf16(TEXT));
  await using server = await serve(box);
  const { api } = server;
  const { text, hash } = await api('GET', '/api/workflows/old');
  await api('PUT', '/api/workflows/old', { text, hash });
  expect(readFileSync(path)).toEqual(utf16(TEXT));
  await api('PUT', '/api/workflows/old', { text: `${text}# 2\r\n`, hash });
  expect(readFileSync(path)).toEqual(utf16(`${TEXT}# 2\r\n`));
  await expect(
    api('PUT', '/api/workflows/old', { text, hash }),
  ).rejects.toThrow('409');
  await expect(
    api('POST', '/api/workflows', { name: 'OLD', text }),
  ).rejects.toThrow('409');
  for (const name of ['../out', 'a\\b', 'nul', ''])
    await expect(api('POST', '/api/workflows', { name, text })).rejects.toThrow(
      '400',
    );
  await expect(api('GET', '/api/workflows/..%2Fconfig')).rejects.toThrow('404');

  const shipped = await api('GET', '/api/workflows/ralph-loop');
  expect(
    await api('PUT', '/api/workflows/ralph-loop', { text, hash: shipped.hash }),
  ).toMatchObject({ origin: 'project', shadowed: true, text });
  await expect(
    api('POST', '/api/workflows/ralph-loop/runs', {}),
  ).rejects.toThrow('not trusted');
  expect(
    await api('POST', '/api/workflows/validate', {
      text: 'steps:\n  - type: llm',
    }),
  ).toMatchObject({ problems: [{ line: 2, path: 'steps[0].prompt' }] });
});

test.skipIf(process.platform === 'win32')(
  'a save follows no link out of the project',
  async () => {
    using box = machine({ script: [] });
    const outside = tempDir({ 'ci.yaml': TEXT });
    mkdirSync(join(box.cwd, '.minicode'));
    symlinkSync(outside, join(box.cwd, '.minicode/workflows'));
    await using server = await serve(box);
    const { api } = server;
    const { hash } = await api('GET', '/api/workflows/ci');
    await expect(
      api('PUT', '/api/workflows/ci', { text: '', hash }),
    ).rejects.toThrow('links out');
    await expect(
      api('POST', '/api/workflows', { name: 'new', text: TEXT }),
    ).rejects.toThrow('links out');
    expect(readdirSync(outside)).toEqual(['ci.yaml']);
    expect(readFileSync(join(outside, 'ci.yaml'), 'utf8')).toBe(TEXT);
  },
);

test('a run takes inputs, tells then from else, and can be stopped', async () => {
  using box = machine({ script: [] });
  await using server = await serve(box);
  const { api, request } = server;
  const text =
    'inputs: {go: {default: true}}\nsteps:\n- {type: branch, condition: inputs.go, then: [{type: pause, message: a}], else: [{type: pause, message: b}]}\n';
  await api('POST', '/api/workflows', { name: 'ask', text });
  await expect(
    api('POST', '/api/workflows/ask/runs', { inputs: { no: '1' } }),
  ).rejects.toThrow('400');
  const { id } = await api('POST', '/api/workflows/ask/runs', {
    inputs: { go: 'false' },
  });
  const until = async (type) =>
    readUntil(await request('GET', `/api/workflow-runs/${id}/events`), type);
  expect(await until('requests')).toMatchObject([
    { address: 'steps[0]' },
    { address: 'steps[0].else[0]', status: 'running' },
    { requests: [{ title: 'b' }] },
  ]);
  await api('POST', `/api/workflow-runs/${id}/stop`);
  expect((await until('end')).at(-1).status).toBe('interrupted');
});
