interface ChatRequest {
  messages: { role: string }[];
  tool_choice?: string;
}

/** Passes requests on to `origin`, but makes the first reply a tool call. */
export function startForcingProxy(origin: string): Bun.Server<undefined> {
  return Bun.serve({
    hostname: '127.0.0.1',
    port: 0,
    // A CPU can read a prompt for minutes without sending a byte.
    idleTimeout: 0,
    async fetch(request): Promise<Response> {
      const target = new URL(new URL(request.url).pathname, origin);
      const headers = {
        authorization: request.headers.get('authorization') ?? '',
        'content-type': 'application/json',
      };
      if (request.method === 'GET') return fetch(target, { headers });
      const body = (await request.json()) as ChatRequest;
      if (!body.messages.some(({ role }) => role === 'assistant')) {
        body.tool_choice = 'required';
      }
      return fetch(target, {
        method: 'POST',
        headers,
        body: JSON.stringify(body),
        signal: request.signal,
      });
    },
  });
}
