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
