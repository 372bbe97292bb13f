import { describe, expect, test } from 'bun:test';
import { agent } from '../support/agent.ts';
import { call } from '../support/minicode.ts';
import { runSlash } from '../support/slash.ts';
import { prose, smallWindow, tokensIn } from '../support/small-window.ts';
import { tempDir } from '../support/temp.ts';

const read = (file_path) => call('Read', { file_path });
const notices = (a) =>
  a.events
    .flatMap((event) => (event.type === 'notice' ? event.text : []))
    .join('\n');

function addHistory(session, exchanges, chars) {
  const origin = { api: 'chat', host: 'other', model: 'large' };
  for (let n = 0; n < exchanges; n++) {
    session.record({
      role: 'user',
      parts: [{ type: 'text', text: `question ${n}` }],
    });
    session.record({
      role: 'assistant',
      stop: 'end',
      origin,
      parts: [{ type: 'text', text: prose(chars, `answer${n}`) }],
    });
  }
}

describe('the window', () => {
  test.each([
    [
      'llama.cpp',
      {
        '/props': { default_generation_settings: { n_ctx: 16_384 } },
        '/v1/models': { data: [{ id: 'test', meta: { n_ctx_train: 1e6 } }] },
      },
    ],
    [
      'vLLM',
      {
        '/v1/models': {
          data: [
            { id: 'other', max_model_len: 999 },
            { id: 'test', max_model_len: 16_384 },
          ],
        },
      },
    ],
    [
      'Ollama',
      {
        '/api/ps': {
          models: [{ name: 'test:latest', context_length: 16_384 }],
        },
      },
    ],
    [
      'LM Studio',
      {
        '/api/v1/models': {
          models: [
            {
              key: 'test',
              max_context_length: 1e6,
              loaded_instances: [{ config: { context_length: 16_384 } }],
            },
          ],
        },
      },
    ],
  ])('is asked of %s', async (_, routes) => {
    await using a = await agent({
      server: { routes },
      script: [read('.'), 'ok'],
    });
    await a.session.run('go');
    expect(a.session.model.contextWindow).toBe(16_384);
  });

  test('is not asked for when it is configured', async () => {
    await using a = await agent({
      config: { contextWindow: 9000 },
      script: [read('.'), 'ok'],
    });
    await a.session.run('go');
    // That one request is for the model's size.
    expect(a.server.otherRequests).toMatchObject([{ path: '/v1/models' }]);
  });

  test('is corrected by an overflow, and a long history is summarised in pieces', async () => {
    const script = smallWindow(16_384, () => 'ok');
    await using a = await agent({ script });
    addHistory(a.session, 50, 7000);
    expect((await a.session.run('the new question')).text).toBe('ok');
    expect(a.session.model.contextWindow).toBe(16_384);
    expect(script.overflows).toBe(1);
    expect(script.summaries.length).toBeGreaterThan(8);
    for (let n = 0; n < 48; n++)
      expect(script.summaries.join()).toContain(`answer${n} `);
    expect(script.summaries.at(-1)).toContain(
      `SUMMARY ${script.summaries.length - 1}`,
    );
    expect(a.server.requests.at(-1).raw).toMatch(
      /question 0.*SUMMARY.*the new question/,
    );
    expect(a.session.log.history()).toHaveLength(102);
  });

  test('is lowered when the server truncates in silence', async () => {
    const script = (request) => ({
      text: tokensIn(request) > 4096 ? 'guess' : 'ok',
      usage: { input: Math.min(4000, tokensIn(request)), output: 5 },
    });
    await using a = await agent({ script });
    addHistory(a.session, 10, 3000);
    expect((await a.session.run('go')).text).toBe('ok');
    expect(a.session.model.contextWindow).toBe(4096);
    expect(notices(a)).toMatch(/truncated.*OLLAMA_CONTEXT_LENGTH/);
  });

  test('is not lowered by text that packs well', async () => {
    await using a = await agent({
      script: [{ text: 'ok', usage: { input: 1600, output: 1 } }],
    });
    await a.session.run(`a${' '.repeat(40_000)}b`);
    expect(a.session.model.contextWindow).toBe(128_000);
  });
});

describe('what cannot fit is named, and nothing is sent', () => {
  test('instructions', async () => {
    await using a = await agent({
      config: { contextWindow: 4096 },
      files: { 'AGENTS.md': prose(30_000) },
    });
    expect((await a.session.run('go')).error).toMatch(
      /4096.*largest parts: instructions \(AGENTS\.md\)/,
    );
    expect(a.server.requests).toEqual([]);
  });

  test('a message; the next one goes through', async () => {
    await using a = await agent({
      config: { contextWindow: 8192 },
      script: smallWindow(8192, () => 'ok'),
    });
    expect((await a.session.run('汉字'.repeat(5000))).error).toContain(
      'largest parts: your message',
    );
    expect(a.server.requests).toEqual([]);
    expect((await a.session.run('shorter')).text).toBe('ok');
  });
});

test('old output is snipped first, with no model call; errors stay', async () => {
  const files = Object.fromEntries(
    Array.from({ length: 8 }, (_, n) => [`f${n}`, prose(8000, `file${n}`)]),
  );
  const fail = call('Bash', { command: 'cat f0 absent | tail -20; false' });
  const script = smallWindow(16_384, (_, n) =>
    n === 0 ? fail : n < 9 ? read(`f${n - 1}`) : 'ok',
  );
  await using a = await agent({
    files,
    config: { contextWindow: 16_384 },
    script,
  });
  await a.session.run('go');
  const { messages } = a.server.requests.at(-1);
  expect(script).toMatchObject({ overflows: 0, summaries: [] });
  expect(messages[2].text).toBe(a.results()[0].text);
  expect(messages[4].text).toContain('snipped');
  expect(messages.at(-1).text).toContain('file7 199 ');
});

test('a batch over its limit is stored whole', async () => {
  const calls = Array.from({ length: 6 }, () => ({
    name: 'Read',
    input: { file_path: 'a' },
  }));
  await using a = await agent({
    files: { a: prose(40_000) },
    script: [{ calls }, 'ok'],
  });
  await a.session.run('go');
  const texts = a.results().map(({ text }) => text);
  expect(texts.join('').length).toBeLessThanOrEqual(200_000);
  expect(await Bun.file(texts[5].match(/of it: (.*)\]/)[1]).text()).toBe(
    texts[0],
  );
});

test('/context says how it knows, and /compact takes a focus', async () => {
  const script = smallWindow(100_000, () => prose(4000));
  await using a = await agent({ script });
  const context = async () => (await runSlash(a.session, '/context')).text;
  expect(await context()).toMatch(/\), estimated\.[\s\S]*tools/);
  await a.session.run('go');
  expect(await context()).toStartWith(
    `${tokensIn(a.server.requests[0]) + 20} of 128000 tokens (1%), measured`,
  );
  expect((await runSlash(a.session, '/compact the parser')).text).toContain(
    'Compacted',
  );
  expect(script.summaries[0]).toContain('the parser');
  expect(await context()).toContain('stale');
  await a.session.run('more');
  expect(await context()).toContain('measured');
});

test('a server that fails during a compaction costs no context', async () => {
  await using a = await agent({
    config: { contextWindow: 8192 },
    script: [{ status: 401, body: 'bad key' }],
  });
  addHistory(a.session, 10, 4000);
  expect((await a.session.run('go')).stopReason).toBe('error');
  expect(a.session.log.compaction).toBeUndefined();
});

const lastRequest = (a) => a.server.requests.at(-1).raw;

test.each(['/audit', 'Skill'])(
  'the text of a skill that %s loaded outlives every compaction',
  async (how) => {
    const script = smallWindow(16_000, (_, n) => {
      if (n === 0 && how === 'Skill') return call('Skill', { skill: 'audit' });
      return n < 40 ? { text: prose(900), ...read(`f${n}`) } : 'Done.';
    });
    const files = Array.from({ length: 40 }, (_, n) => [`f${n}`, prose(5000)]);
    const skills = tempDir({
      'audit/SKILL.md': `---\ndescription: audits\n---\n${prose(800)}\nNever touch vendor/.\n${prose(800)}`,
    });
    await using a = await agent({
      script,
      files: Object.fromEntries(files),
      config: { contextWindow: 16_000 },
      env: { MINICODE_SKILLS_DIR: skills },
    });
    const prompt =
      how === 'Skill' ? 'go' : (await runSlash(a.session, how)).prompt;
    expect((await a.session.run(prompt)).stopReason).toBe('end_turn');
    expect(a.session.log.compaction.start).toBeGreaterThan(10);
    for (const { raw, tools } of a.server.requests.slice(1))
      if (tools.length > 0) expect(raw).toContain('Never touch vendor/.');
  },
);

test('a summary that is cut off is asked for again, and never used', async () => {
  const cut = { text: 'STUMP', finish: 'length' };
  await using a = await agent({ script: [cut, 'WHOLE', 'ok', cut, cut, 'ok'] });
  for (const _ of [1, 2]) {
    addHistory(a.session, 10, 4000);
    await runSlash(a.session, '/compact');
    await a.session.run('go');
    expect(lastRequest(a)).toContain('WHOLE');
    expect(lastRequest(a)).not.toContain('STUMP');
  }
});

test('/compact summarises an answered paste, and keeps what was asked of it', async () => {
  const script = smallWindow(128_000, () => 'ok');
  await using a = await agent({ script });
  await a.session.run(`Use tabs.\n${prose(300_000)}\nAnswer in French.`);
  await runSlash(a.session, '/compact');
  await a.session.run('go');
  expect(script.summaries.join()).toContain('line 4000 of');
  expect(tokensIn(a.server.requests.at(-1))).toBeLessThan(6000);
  expect(lastRequest(a)).toMatch(/Use tabs.*Answer in French/);
});

test('a reply far larger than the window costs a few summaries', async () => {
  const script = smallWindow(128_000, () => 'ok');
  await using a = await agent({ script });
  addHistory(a.session, 1, 5_000_000);
  expect((await a.session.run('go')).stopReason).toBe('end_turn');
  expect(script.summaries.length).toBeLessThan(5);
});
