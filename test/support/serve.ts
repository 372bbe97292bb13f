/**
 * Starts the compiled `minicode serve` on a `machine()`. Use with `using` or
 * `await using`. `api` gives the parsed JSON, and throws an error with a
 * `status` for a refusal; `request` gives the `Response`.
 */
export async function serve(box, args = [], options = {}) {
  const child = box.spawn(['serve', '--port', '0', ...args], options);
  const url = await firstLine(child);
  const { origin, searchParams } = new URL(url);
  const token = searchParams.get('token');

  const request = (method, path, body?, headers = {}) =>
    fetch(origin + path, {
      method,
      headers: { authorization: `Bearer ${token}`, ...headers },
      body: body === undefined ? undefined : JSON.stringify(body),
    });
  const api = async (method, path, body?) => {
    const response = await request(method, path, body);
    const json = await response.json();
    if (response.ok) return json;
    const { status } = response;
    throw Object.assign(new Error(`${status}: ${json.error}`), { status });
  };
  const stop = () => {
    child.kill();
    return child.exited;
  };

  return {
    url,
    origin,
    token,
    child,
    api,
    request,
    stop,
    [Symbol.dispose]: stop,
    [Symbol.asyncDispose]: stop,
  };
}

async function firstLine(child) {
  let text = '';
  for await (const chunk of child.stdout.values({ preventCancel: true })) {
    text += Buffer.from(chunk);
    if (text.includes('\n')) return text.trim();
  }
  throw new Error(`The server did not start: ${await child.stderr.text()}`);
}

/** The events of a server-sent stream, each with its number as `cursor`. */
export async function* eventsOf(response) {
  let rest = '';
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    const frames = (rest + text).split('\n\n');
    rest = frames.pop();
    for (const frame of frames) {
      const [, id, data] = /^id: (\d+)\ndata: (.*)$/s.exec(frame) ?? [];
      if (data) yield { ...JSON.parse(data), cursor: Number(id) };
    }
  }
}

/** Reads a stream up to the first event of `type`, then drops it. */
export async function readUntil(response, type) {
  const events = [];
  for await (const event of eventsOf(response)) {
    events.push(event);
    if (event.type === type) return events;
  }
  throw new Error(`The stream ended with no ${type}.`);
}
