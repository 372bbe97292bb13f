import { expect, test } from 'bun:test';
import { agent } from '../../support/agent.ts';
import { runSlash } from '../../support/slash.ts';

test('the picker resumes a session, in its own mode', async () => {
  await using box = await agent({
    script: ['one'],
    answer: ({ choices }) => choices[0].id,
  });
  await box.session.run('first');
  box.session.permissions.mode = 'plan';
  const { session: fresh } = await runSlash(box.session, '/clear');
  expect(fresh.log.messages).toEqual([]);
  expect(fresh.permissions.mode).toBe('plan');
  fresh.permissions.mode = 'full';
  fresh.subscribe(({ request }) => {
    if (request)
      fresh.requests.answer(request.id, { choice: request.choices[0].id });
  });
  const { session: back } = await runSlash(fresh, '/restore');
  expect(back.id).toBe(box.session.id);
  expect(back.permissions.mode).toBe('plan');
  expect(back.model).toBe(box.session.model);
});

test('/export replaces a file only when told to', async () => {
  const answers = ['keep', 'replace'];
  await using box = await agent({
    script: ['one'],
    files: { 'a b.md': 'mine' },
    answer: () => answers.shift(),
  });
  await box.session.run('first');
  await expect(runSlash(box.session, '/export "a b.md"')).rejects.toThrow(
    'was kept',
  );
  expect(await box.read('a b.md')).toBe('mine');
  await runSlash(box.session, '/export a b.md');
  expect(await box.read('a b.md')).toContain('## Assistant\n\none');
});

test('/new passes the name on, even before anything is said', async () => {
  await using box = await agent({
    session: { from: { kind: 'named', name: 'work' } },
  });
  const { session } = await runSlash(box.session, '/new');
  expect(session.id).not.toBe(box.session.id);
  expect(await runSlash(session, '/session WORK')).toEqual({
    text: 'Already in that session.',
  });
});
