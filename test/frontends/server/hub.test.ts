import { expect, test } from 'bun:test';
import { Hub } from '../../../src/frontends/server/hub.ts';
import { loadConfig } from '../../../src/services/config/index.ts';
import { machine } from '../../support/minicode.ts';

const HOUR = 3_600_000;

async function hubOn({ env, cwd }, ephemeral = false) {
  const load = (folder) => loadConfig({}, { env, cwd: folder, ephemeral });
  const config = await load(cwd);
  const hub = new Hub({ config, load, session: { cwd }, notices: () => [] });
  return Object.assign(hub, { [Symbol.asyncDispose]: () => hub.close() });
}

test('an idle session is closed, and comes back as it was', async () => {
  using box = machine({ script: ['Hello.'] });
  await using hub = await hubOn(box);
  const [idle, watched] = [await hub.openSession(), await hub.openSession()];
  await idle.run('Hi');
  idle.permissions.mode = 'plan';
  (await hub.find(watched.id)).feed.respond();
  await hub.sweep(Date.now() + HOUR);
  expect(hub.app.liveSessions().map(({ id }) => id)).toEqual([watched.id]);

  const { id } = idle;
  const [back, same] = await Promise.all([
    hub.openSession({ id }),
    hub.openSession({ id }),
  ]);
  expect(same).toBe(back);
  expect(back.permissions.mode).toBe('plan');
  expect(back.log.messages).toEqual(idle.log.messages);
});

test('only sixteen idle sessions stay open for long', async () => {
  using box = machine({ script: [] });
  await using hub = await hubOn(box);
  for (let n = 0; n < 20; n++) await hub.openSession();
  await hub.sweep(Date.now() + HOUR / 30);
  expect(hub.sessions).toHaveLength(16);
});

test('a reload shapes new sessions, and loses no unstored one', async () => {
  using box = machine({ script: ['One.', 'Two.'] });
  await using hub = await hubOn(box, true);
  await Bun.write(`${box.data}/config.json`, '{"systemPrompt":"Be brief."}');
  const old = await hub.openSession();
  await hub.reload();
  await old.run('Hi');
  await hub.closeSession(old);
  const back = await hub.openSession({ id: old.id });
  await back.run('Again');
  const [before, after] = box.server.requests.map(({ raw }) => raw);
  expect(before).not.toContain('Be brief.');
  expect(after).toContain('Be brief.');
  expect(after).toContain('One.');
});
