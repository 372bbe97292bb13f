import { historyProblem } from './model-server/history.ts';
import { renderReply } from './model-server/replies.ts';
import { viewOf } from './model-server/view.ts';

const APIS = {
  '/v1/chat/completions': 'chat',
  '/v1/responses': 'responses',
  '/v1/messages': 'anthropic',
};

/**
 * A scripted model that speaks all three wire formats over real HTTP.
 *
 * `script` is an array of steps, or `(request, index) => step`. A step is
 * - a string: the reply's text;
 * - `{ text, reasoning, calls: [{ name, input, id }], usage: { input, output },
 *   finish, delayMs }`, all optional. An `input` that is a string is sent as the
 *   raw arguments; `finish: 'length'` is put into each format's own words;
 * - `{ status, body, headers }`, or a `Response`.
 *
 * A history that a strict server would refuse gets a 400 and uses up no step,
 * unless `options.strict` is false. `options.routes` maps other paths to JSON
 * or to a handler that returns JSON or a `Response`.
 */
export function startModelServer(script, options = {}) {
  const requests = [];
  const otherRequests = [];
  let stepsTaken = 0;

  async function answerModel(request) {
    requests.push(request);
    request.refused =
      options.strict === false ? undefined : historyProblem(request);
    if (request.refused) return refusal(request.refused);
    const index = stepsTaken++;
    const step = Array.isArray(script)
      ? script[index]
      : await script(request, index);
    if (step === undefined) return refusal(`The script has no step ${index}.`);
    if (step instanceof Response) return step;
    if (step.delayMs) await Bun.sleep(step.delayMs);
    if (step.status) return plainResponse(step);
    const reply = typeof step === 'string' ? { text: step } : step;
    return renderReply(reply, request, index);
  }

  async function answerOther(request) {
    otherRequests.push(request);
    const route = options.routes?.[request.path];
    if (route === undefined) return refusal('Not found', 404);
    const answer = typeof route === 'function' ? await route(request) : route;
    return answer instanceof Response ? answer : Response.json(answer);
  }

  const server = Bun.serve({
    hostname: '127.0.0.1',
    port: options.port ?? 0,
    idleTimeout: 0,
    async fetch(incoming) {
      const request = await record(incoming);
      const api = APIS[request.path];
      if (!api || request.method !== 'POST') return answerOther(request);
      return answerModel({ ...request, api, ...viewOf(api, request.body) });
    },
  });
  const origin = `http://127.0.0.1:${server.port}`;
  const close = () => server.stop(true);
  return {
    url: `${origin}/v1`,
    origin,
    requests,
    otherRequests,
    close,
    [Symbol.dispose]: close,
  };
}

async function record(incoming) {
  const url = new URL(incoming.url);
  const raw = await incoming.text();
  const isJson = raw && incoming.headers.get('content-type')?.includes('json');
  return {
    method: incoming.method,
    path: url.pathname,
    query: url.search,
    headers: Object.fromEntries(incoming.headers),
    body: isJson ? JSON.parse(raw) : raw,
    raw,
    bytes: Buffer.byteLength(raw),
  };
}

function plainResponse({ status, body = '', headers }) {
  return typeof body === 'string'
    ? new Response(body, { status, headers })
    : Response.json(body, { status, headers });
}

function refusal(message, status = 400) {
  const error = { type: 'invalid_request_error', message };
  return Response.json({ error }, { status });
}
