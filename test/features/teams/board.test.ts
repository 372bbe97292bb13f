import { expect, test } from 'bun:test';
import { agent } from '../../support/agent.ts';
import { call } from '../../support/minicode.ts';

test("the lead's tools come with TeamCreate, and each of them answers", async () => {
  const lead = [
    call('TeamCreate', { members: 2 }),
    call('TeamMembers', {}),
    call('TeamTask', { action: 'create', text: 'count the files' }),
    call('TeamBroadcast', { text: 'be brief' }),
    call('TeamWait', {}),
    call('TeamTask', { action: 'list' }),
    call('TeamShutdown', {}),
    'Finished.',
  ];
  await using a = await agent({
    session: { tools: ['TeamCreate'] },
    script: ({ messages }) =>
      messages[0].text.endsWith('lead the team')
        ? lead.shift()
        : 'There are none.',
  });
  expect((await a.session.run('lead the team')).text).toBe('Finished.');
  const results = a.results();
  expect(results.filter(({ isError }) => isError)).toEqual([]);
  expect(results[1].text).toContain('member2');
  expect(results[5].text).toContain('count the files');
  expect(results.map(({ text }) => text).join()).toContain('There are none.');
});
