import { expect, test } from 'bun:test';
import { agent } from '../../support/agent.ts';
import { call } from '../../support/minicode.ts';

async function ask(input, answer) {
  await using a = await agent({
    answer,
    script: [call('AskUserQuestion', { question: 'Which?', ...input }), 'ok'],
  });
  await a.session.run('go');
  expect(a.session.requests.pending).toEqual([]);
  return a.results()[0].text;
}

test('the model gets the option that the user picked, or their words', async () => {
  const options = ['red', { label: 'blue' }];
  expect(await ask({ options }, ({ choices }) => choices[1].id)).toEndWith(
    'blue',
  );
  expect(
    await ask({ options }, () => ({ choice: 'own', text: 'green' })),
  ).toEndWith('green');
});

test('the default holds with nobody there, or after the time-out', async () => {
  expect(await ask({ default_answer: 'red' })).toEndWith('red');
  expect(
    await ask(
      { default_answer: 'red', timeout: 0.02 },
      () => new Promise(() => {}),
    ),
  ).toEndWith('red');
  expect(await ask({})).toContain('Nobody answered');
});

test('the todo list is kept and shown', async () => {
  const todos = [
    { content: 'Test', activeForm: 'Testing', status: 'in_progress' },
  ];
  await using a = await agent({
    script: [call('TodoWrite', { todos: JSON.stringify(todos) }), 'ok'],
  });
  await a.session.run('go');
  expect(a.session.log.state('todos')).toEqual(todos);
  expect(a.results()[0].view.items).toEqual([
    { text: 'Testing', status: 'in_progress' },
  ]);
});

test('the third identical call comes with a reminder', async () => {
  const same = call('Think', { thought: 't' });
  await using a = await agent({ script: [same, same, same, 'ok'] });
  await a.session.run('go');
  const reminded = a.server.requests.map(({ lastResult }) =>
    /same call/.test(lastResult),
  );
  expect(reminded).toEqual([false, false, false, true]);
});
