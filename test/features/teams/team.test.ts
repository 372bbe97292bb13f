import { expect, test } from 'bun:test';
import { agent } from '../../support/agent.ts';
import { call, until } from '../../support/minicode.ts';
import { teamScript } from '../../support/team.ts';

const wait = call('TeamWait', {});
const create = (members, ...tasks) => call('TeamCreate', { members, tasks });
const team = (lead, member, more) =>
  agent({ script: teamScript(lead, member), ...more });
const said = (box) =>
  box
    .results()
    .map(({ text }) => text)
    .join('\n');

test('each task is done once, and idle members cost no request', async () => {
  await using box = await team(
    [create(6, 'a', 'b'), wait, 'End.'],
    () => 'Ok.',
  );
  expect((await box.session.run('go')).stopReason).toBe('end_turn');
  expect(said(box)).toContain('2 of 2 tasks done');
  expect(box.server.requests).toHaveLength(5);
  const { tools } = box.server.requests.find(({ raw }) =>
    raw.includes('You are member1'),
  );
  expect(tools).toContain('TeamTask');
});

test('no team, a seventh member and a second claim are refused', async () => {
  let seen = '';
  const member = (name, step, { lastResult }) => {
    if (name === 'member1') return 'Ok.';
    seen = lastResult;
    return [call('TeamTask', { action: 'claim', id: 1 }), 'Ok.'][step];
  };
  await using box = await team(
    [wait, create(7), create(2, 'a', 'b'), wait, 'End.'],
    member,
  );
  await box.session.run('go');
  expect(said(box)).toContain('There is no team');
  expect(said(box)).toContain('Invalid arguments for TeamCreate');
  expect(seen).toContain('Task 1 is already');
});

test('a failed task is freed, and given up the second time', async () => {
  await using box = await team([create(3, 'a'), wait, wait, 'End.'], () => ({
    status: 400,
  }));
  await box.session.run('go');
  expect(said(box)).toContain('member2 failed');
  expect(said(box)).toContain('Task 1 (failed)');
  expect(said(box)).not.toContain('member3 failed');
});

test('chatter ends, and a team in which all wait is noticed', async () => {
  const member = (name, _, { body }) =>
    body.messages.at(-1).role === 'tool'
      ? 'Waiting.'
      : call('TeamMessage', {
          to: name === 'member1' ? 'member2' : 'member1',
          text: 'You first.',
        });
  await using box = await team([create(2, 'a', 'b'), wait, 'End.'], member);
  await box.session.run('go');
  expect(said(box)).toContain('Everyone is waiting');
  expect(box.server.requests.length).toBeLessThan(60);
});

test('a lead that answers early still gets the results', async () => {
  await using box = await team(
    [create(1, 'a'), 'Early.', 'Late.'],
    async () => {
      await until(() =>
        JSON.stringify(box.session.log.messages).includes('Early.'),
      );
      return 'It is 42.';
    },
  );
  expect((await box.session.run('go')).text).toBe('Late.');
  expect(box.server.requests.at(-1).raw).toContain('It is 42.');
});

test('an interrupt ends the wait and the members', async () => {
  await using box = await team(
    [create(2, 'a', 'b', 'c'), wait],
    () => new Promise(() => {}),
  );
  const done = box.session.run('go');
  await until(() => box.server.requests.length === 4);
  box.session.interrupt();
  expect((await done).stopReason).toBe('interrupted');
});

test("a Write cannot undo another member's edit", async () => {
  const file_path = 'a.txt';
  const read = Promise.withResolvers();
  const edited = Promise.withResolvers();
  let refusal = '';
  const member = async (name, step, { lastResult }) => {
    if (step === 0) return call('Read', { file_path });
    if (name === 'member1') {
      if (step === 2) edited.resolve();
      await read.promise;
      return step === 1
        ? call('Edit', { file_path, old_string: 'old', new_string: 'new' })
        : 'Ok.';
    }
    read.resolve();
    await edited.promise;
    refusal = lastResult;
    return step === 1 ? call('Write', { file_path, content: 'mine' }) : 'Ok.';
  };
  await using box = await team([create(2, 'a', 'b'), wait, 'End.'], member, {
    files: { [file_path]: 'old' },
    flags: { permissions: { mode: 'auto' } },
  });
  await box.session.run('go');
  expect(refusal).toContain('has changed since you read it');
  expect(await box.read(file_path)).toBe('new');
});
