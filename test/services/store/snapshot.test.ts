import { expect, spyOn, test } from 'bun:test';
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import * as fc from 'fast-check';
import { fileOf, readBlob } from '../../../src/services/storage/blobs.ts';
import { Frames } from '../../../src/services/storage/vault/cipher.ts';
import { Vault } from '../../../src/services/storage/vault/vault.ts';
import { rememberVault } from '../../../src/services/storage/vaults.ts';
import { parseLog } from '../../../src/services/store/format.ts';
import { removeSessions } from '../../../src/services/store/prune.ts';
import { SessionStore } from '../../../src/services/store/sessions.ts';
import { tempDir } from '../../support/temp.ts';

function vaultRoot() {
  const root = join(tempDir(), 'root');
  const vault = rememberVault(new Vault(tempDir(), root, randomBytes(32)));
  fs.mkdirSync(vault.folder);
  vault.writable = true;
  vault.report = () => {};
  return vault.copies.prepare();
}

const hide = (value) =>
  JSON.parse(JSON.stringify(value).replaceAll('sk-secret', '[hidden]'));

function talk(log, turns) {
  for (let turn = 0; turn < turns; turn++) {
    const id = `call ${log.messages.length}`;
    const parts = [{ type: 'text', text: `sk-secret ${id}` }];
    for (const message of [
      { role: 'user', parts },
      {
        role: 'assistant',
        parts: [{ type: 'call', id, name: 'T', input: {} }],
      },
      { role: 'tool', callId: id, name: 'T', parts },
    ])
      log.append({ type: 'message', message });
  }
}

function compact(log, kept = 30) {
  const at = log.messages.length;
  const start = Math.max(0, at - kept);
  log.append({ type: 'compaction', at, start, snipBefore: start });
}

function flip(file, where) {
  if (!fs.existsSync(file)) return;
  const bytes = fs.readFileSync(file);
  bytes[Math.floor(bytes.length * where)] ^= 0x40;
  fs.writeFileSync(file, bytes);
}

function longSession(data) {
  const store = new SessionStore(data, tempDir(), hide);
  const log = store.create();
  talk(log, 100);
  compact(log);
  store.close(log);
  const info = store.find(log.id);
  return { store, info, snapshot: `${info.path}.snapshot` };
}

const share = fc.integer({ min: 5, max: 99 }).map((n) => n / 100);
const step = fc.oneof(
  { weight: 4, arbitrary: fc.tuple(fc.constant('talk'), fc.nat(90)) },
  { weight: 4, arbitrary: fc.tuple(fc.constant('compact'), fc.nat(300)) },
  { weight: 2, arbitrary: fc.tuple(fc.constant('state'), fc.nat(2)) },
  { weight: 4, arbitrary: fc.tuple(fc.constant('resume')) },
  fc.tuple(
    fc.constantFrom('rewind', 'tear', 'harm log', 'harm snapshot'),
    share,
  ),
);

test.each([
  ['in clear', tempDir],
  ['in a vault', vaultRoot],
])(
  '%s, a resume gives what the whole log does, whatever came before',
  (_, dataDir) => {
    const data = dataDir();
    const check = (steps) => {
      const { store, info, snapshot } = longSession(data);
      const file = fileOf(info.path);
      let log = store.resume(info);
      for (const [kind, n] of [...steps, ['resume']]) {
        if (kind === 'talk') talk(log, n);
        else if (kind === 'compact') compact(log, n);
        else if (kind === 'state')
          log.setState(`key ${n}`, log.messages.length);
        else if (kind === 'rewind')
          log.append({
            type: 'rewind',
            keep: 3 * Math.ceil((log.messages.length / 3) * n - 1),
          });
        else {
          store.close(log);
          if (kind === 'tear')
            fs.truncateSync(file, fs.statSync(file).size - 3);
          if (kind === 'harm log') flip(file, n);
          if (kind === 'harm snapshot') flip(fileOf(snapshot), n);
          const whole = parseLog(info.id, readBlob(info.path).toString());
          log = store.resume(info);
          const facts = (one) => ({
            history: one.history().slice(0, whole.messages.length),
            inContext: one.messages.slice(
              one.compaction?.start,
              whole.messages.length,
            ),
            compaction: one.compaction,
            problems: one.problems,
            states: [0, 1, 2].map((key) => one.state(`key ${key}`)),
          });
          expect(facts(log)).toEqual(facts(whole));
        }
      }
      store.close(log);
    };
    fc.assert(
      fc.property(fc.array(step, { maxLength: 12, size: 'max' }), check),
      {
        seed: 1,
        numRuns: Number(process.env.SNAPSHOT_RUNS ?? 40),
      },
    );
  },
);

test('a resume in a vault decrypts only what follows the snapshot', () => {
  const { store, info } = longSession(vaultRoot());
  const first = store.resume(info);
  talk(first, 2);
  store.close(first);
  using opened = spyOn(Frames.prototype, 'open');
  expect(store.resume(info).messages).toHaveLength(306);
  expect(opened.mock.calls.length).toBeLessThan(10);
});

test('a session with no snapshot gets one at its first resume', () => {
  const { store, info, snapshot } = longSession(tempDir());
  const made = fs.readFileSync(snapshot);
  fs.rmSync(snapshot);
  store.close(store.resume(info));
  expect(fs.readFileSync(snapshot)).toEqual(made);
});

test('a snapshot holds no key, and nothing that is gone from the log', () => {
  const { store, info, snapshot } = longSession(tempDir());
  const text = () =>
    Buffer.from(Bun.gunzipSync(fs.readFileSync(snapshot))).toString();
  expect(text()).toContain('[hidden] call 3"');
  expect(text()).not.toContain('sk-secret');
  const lines = fs.readFileSync(info.path, 'utf8').replaceAll('call 3"', 'x"');
  fs.writeFileSync(info.path, lines);
  store.close(store.resume(info));
  expect(text()).not.toContain('call 3"');

  fs.copyFileSync(snapshot, `${snapshot}.1.tmp`);
  removeSessions(store.projectDir, [info]);
  expect(fs.readdirSync(dirname(info.path))).toEqual([]);
});
