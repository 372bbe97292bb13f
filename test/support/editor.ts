import { client, ndJsonStream } from '@agentclientprotocol/sdk';

/** An editor, started away from the project, that answers with `pick`. */
export async function editor(box, { args = [], pick = () => 'once' } = {}) {
  const child = box.spawn(['acp', ...args], { stdin: 'pipe', cwd: box.home });
  const [wire, copy] = child.stdout.tee();
  const stdout = new Response(copy).text();
  const updates = [];
  const asked = [];
  const input = new WritableStream({
    async write(bytes) {
      child.stdin.write(bytes);
      await child.stdin.flush();
    },
  });
  const { agent } = client({ name: 'test' })
    .onNotification('session/update', ({ params }) => {
      updates.push(params.update);
    })
    .onRequest('session/request_permission', async ({ params }) => {
      asked.push(params);
      return { outcome: { outcome: 'selected', optionId: await pick() } };
    })
    .connect(ndJsonStream(input, wire));
  await agent.request('initialize', { protocolVersion: 1 });
  const of = (kind) => updates.filter((one) => one.sessionUpdate === kind);
  const quit = async () => {
    child.stdin.end();
    return { code: await child.exited, stdout: await stdout };
  };
  return {
    agent,
    child,
    asked,
    of,
    quit,
    said: (kind = 'agent_message_chunk') =>
      of(kind)
        .map(({ content }) => content.text)
        .join(''),
    async open(more) {
      const params = { cwd: box.cwd, mcpServers: [], ...more };
      const made = await agent.request('session/new', params);
      const { sessionId } = made;
      const prompt = (...blocks) =>
        agent.request('session/prompt', {
          sessionId,
          prompt: blocks.map((text) =>
            text.type ? text : { type: 'text', text },
          ),
        });
      const cancel = () => agent.notify('session/cancel', { sessionId });
      return { ...made, prompt, cancel };
    },
    [Symbol.asyncDispose]: quit,
  };
}
