// Every front end tells a command from a prompt in the same way.
import { describe, expect, test } from 'bun:test';
import { editor } from '../support/editor.ts';
import { machine, until } from '../support/minicode.ts';
import { serve } from '../support/serve.ts';
import { terminal } from '../support/terminal.ts';

const inTerminal = (env) => async (box, text, wanted) => {
  await using tty = terminal(box, [], { env });
  await tty.waitFor(/[>›]/);
  tty.type(`${text} \r`);
  await tty.waitFor(wanted);
  return tty.text();
};

/** Each sends `text`, and resolves to all that the person is told. */
const FRONT_ENDS = {
  'the terminal UI': inTerminal({}),
  'the plain terminal': inTerminal({ TERM: 'dumb' }),
  async '-p'(box, text) {
    const { stdout, stderr } = await box.run(['-p', text]);
    return stdout + stderr;
  },
  async 'an editor'(box, text) {
    await using acp = await editor(box);
    const { prompt } = await acp.open();
    return await prompt(text).then(() => acp.said(), String);
  },
  async 'the server'(box, text, wanted) {
    await using server = await serve(box);
    const path = `/api/sessions/${(await server.api('POST', '/api/sessions', {})).id}`;
    const said = await server
      .api('POST', `${path}/prompts`, { text })
      .then(JSON.stringify, String);
    if (said !== '{}') return said;
    const history = async () => JSON.stringify(await server.api('GET', path));
    await until(async () => (await history()).includes(wanted));
    return await history();
  },
};

describe.each(Object.entries(FRONT_ENDS))('%s', (_, send) => {
  test.each([
    ['/udno', 'There is no command /udno', 0],
    ['/undo', 'Nothing to undo', 0],
    ['/tmp is full', 'From the model', 1],
    ['/src/a.ts is wrong', 'From the model', 1],
  ])('%s', async (text, wanted, requests) => {
    using box = machine({ script: ['From the model.'] });
    expect(await send(box, text, wanted)).toContain(wanted);
    expect(box.server.requests).toHaveLength(requests);
  });
});
