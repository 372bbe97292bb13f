import { expect, test } from 'bun:test';
import * as fs from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { pruneSessions } from '../../../src/app/retention.ts';
import { callsOf, textOf } from '../../../src/protocol/message.ts';
import { parseLog } from '../../../src/services/store/format.ts';
import { SessionStore } from '../../../src/services/store/sessions.ts';
import { tempDir, writeFiles } from '../../support/temp.ts';

const parts = (text) => [{ type: 'text', text }];
const add = (log, message) => log.append({ type: 'message', message });
const say = (log, text, role = 'user') =>
  add(log, { role, parts: parts(text) });
const texts = (log) => log.history().map(textOf);

function setup() {
  const [data, cwd] = [tempDir(), tempDir()];
  const open = () => new SessionStore(data, cwd, (value) => value);
  const store = open();
  return { data, open, store, log: store.create() };
}

test('a session with no message leaves nothing, and keeps its title', () => {
  const { data, store, log } = setup();
  log.setState('a', 1);
  store.update(log.id, { title: 'Mine' });
  expect(fs.readdirSync(data)).toEqual([]);
  say(log, 'hello');
  expect(store.list()).toMatchObject([{ id: log.id, title: 'Mine' }]);
  expect(store.read(log.id).state('a')).toBe(1);
});

test('a torn end, NULs and U+2028 cost no good line', () => {
  const { store, log } = setup();
  say(log, 'a\u2028b');
  say(log, 'c');
  store.close(log);
  const info = store.find(log.id.slice(0, 3));
  const text = fs.readFileSync(info.path, 'utf8');
  const holed = text.replace('{"after":1', `${'\0'.repeat(300)}{"after":1`);
  fs.writeFileSync(info.path, `${holed}{"after":2,"ty`);
  const again = store.resume(info);
  expect(again.problems).toEqual([expect.stringContaining('2 damaged lines')]);
  say(again, 'd');
  store.close(again);
  expect(texts(store.read(log.id))).toEqual(['a\u2028b', 'c', 'd']);
});

test('whichever lines are lost, indexes hold and calls are paired', async () => {
  const { store, log } = setup();
  for (let turn = 0; turn < 4; turn++) {
    const ids = ['a', 'b', 'c'].slice(0, turn).map((id) => id + turn);
    say(log, `turn ${turn}`);
    add(log, {
      role: 'assistant',
      parts: ids.map((id) => ({ type: 'call', id, name: 'T', input: {} })),
    });
    for (const callId of ids) add(log, { role: 'tool', callId, parts: [] });
  }
  say(log, 'end');
  const lines = log.text().split('\n').slice(1);
  store.close(log);
  const indexes = [...log.messages.keys()].slice(0, -1);
  const property = fc.property(fc.subarray(indexes), (lost) => {
    const text = lines.map((line, n) => (lost.includes(n) ? '#' : line));
    let waiting = [];
    const { messages } = parseLog('x', text.join('\n'));
    expect(messages.length).toBe(log.messages.length);
    for (const [n, message] of messages.entries()) {
      if (!lost.includes(n)) expect(message).toEqual(log.messages[n]);
      if (message.role === 'tool') expect(message.callId).toBe(waiting.shift());
      else {
        expect(waiting).toEqual([]);
        waiting = callsOf(message).map(({ id }) => id);
      }
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a newer format is refused and left as it is', () => {
  const { store, log } = setup();
  say(log, 'a');
  store.close(log);
  const info = store.find(log.id);
  const text = '{"type":"header","version":2}\n';
  fs.writeFileSync(info.path, text);
  expect(() => store.resume(info)).toThrow('newer minicode');
  expect(() => store.fork(info.id)).toThrow('newer minicode');
  expect(fs.readFileSync(info.path, 'utf8')).toBe(text);
});

test('compaction frees old replies; history and rewind bring them back', () => {
  const { store, log } = setup();
  for (let n = 1; n <= 40; n++) {
    say(log, `q${n}`);
    say(log, `a${n}`, 'assistant');
  }
  const kept = log.messages[3];
  log.append({ type: 'compaction', at: 80, start: 3, snipBefore: 3 });
  expect(log.messages.slice(0, 4).map(textOf)).toEqual(['q1', '', 'q2', 'a2']);
  expect(log.messages[3]).toBe(kept);
  expect(texts(log).slice(0, 4)).toEqual(['q1', 'a1', 'q2', 'a2']);
  log.append({ type: 'rewind', keep: 2 });
  expect(log.messages.map(textOf)).toEqual(['q1', 'a1']);
  expect(store.read(log.id).compaction).toBeUndefined();
});

test('a vanished disk is reported once, not recreated, and caught up', () => {
  const { data, store, log } = setup();
  say(log, 'a');
  fs.renameSync(data, `${data}-away`);
  say(log, 'b');
  say(log, 'c');
  expect(log.problems).toEqual([expect.stringContaining('Cannot save')]);
  expect(fs.existsSync(data)).toBe(false);
  fs.renameSync(`${data}-away`, data);
  store.close(log);
  expect(texts(store.read(log.id))).toEqual(['a', 'b', 'c']);
});

test("another machine's lock is taken over, and its owner then forks", () => {
  const { open, store, log } = setup();
  say(log, 'a');
  const info = store.find(log.id);
  fs.writeFileSync(`${info.path}.lock`, `elsewhere\n${process.pid}\n1\n1`);
  const other = open();
  const second = other.resume(info);
  say(second, 'second');
  say(log, 'first');
  other.close(second);
  store.close(log);
  expect(texts(store.read(info.id))).toEqual(['a', 'second']);
  expect(texts(store.read(log.id))).toEqual(['a', 'first']);
});

test('prune spares a live session, and a fork keeps its output', async () => {
  const { open, store, log } = setup();
  writeFiles(store.outputDir(log.id), { x: 'whole' });
  say(log, join(store.outputDir(log.id), 'x'));
  const fork = store.fork(log.id);
  store.close(log);
  expect(await pruneSessions(open().projectDir, -1000, {})).toMatchObject([
    { id: log.id },
  ]);
  expect(fs.existsSync(store.outputDir(log.id))).toBe(false);
  expect(fs.readFileSync(texts(fork)[0], 'utf8')).toBe('whole');
});

test('labels and the project record carry a version, and open without one', () => {
  const { open, store, log } = setup();
  say(log, 'hello');
  store.close(log);
  store.update(log.id, { title: 'Mine' });
  const record = join(store.projectDir, 'project.json');
  for (const path of [record, `${store.find(log.id).path}.labels`]) {
    const { version, ...rest } = JSON.parse(fs.readFileSync(path, 'utf8'));
    expect(version).toBe(1);
    fs.writeFileSync(path, JSON.stringify(rest));
  }
  expect(open().list()).toMatchObject([{ id: log.id, title: 'Mine' }]);
});
