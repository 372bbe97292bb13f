import { auth } from '@modelcontextprotocol/client';
import type { HttpClient } from '../../platform/http.ts';
import { McpClient } from './client.ts';
import { type Login, oauthProvider, scopeOf } from './oauth.ts';
import { addressOf, type McpServerConfig } from './server-config.ts';

const WAIT_MS = 300_000;
const STOP_MS = 200;

/** Runs OAuth's browser flow. `visit` takes the user to the page that asks for consent. */
export async function signIn(
  config: McpServerConfig,
  http: HttpClient,
  visit: (page: URL) => unknown,
  earlier?: Login,
): Promise<Login> {
  const {
    clientId,
    clientSecret,
    clientMetadataUrl,
    scopes,
    callbackPort = 0,
  } = config.oauth ?? {};
  const login: Login = clientId
    ? { client: { client_id: clientId, client_secret: clientSecret } }
    : {};
  await using callback = listen(callbackPort);
  let page: URL | undefined;
  const authProvider = oauthProvider(login, {
    ...callback,
    clientMetadataUrl,
    redirect(url) {
      page = url;
    },
  });
  const server = { serverUrl: addressOf(config), fetchFn: http.fetch };
  try {
    // The server's refusal says where to sign in, and for which scope.
    const client = await McpClient.connect('login', config, {
      http,
      authProvider,
    });
    await client.listTools().finally(() => client.close());
    await auth(authProvider, server);
  } catch (error) {
    if (!page) throw error;
  }
  const asked = page?.searchParams.get('scope');
  const scope = scopeOf(asked, scopes, earlier?.wantedScope);
  if (page && scope !== scopeOf(asked))
    await auth(authProvider, { ...server, scope });
  if (!page || !/^https?:$/.test(page.protocol))
    throw new Error('The server named no web page to sign in at.');
  await visit(page);
  const answer = await callback.answer;
  const authorizationCode = answer.get('code');
  if (!authorizationCode)
    throw new Error(
      `The login failed: ${answer.get('error_description') ?? answer.get('error')}.`,
    );
  await auth(authProvider, {
    ...server,
    authorizationCode,
    iss: answer.get('iss') ?? undefined,
  });
  return login;
}

interface Callback extends AsyncDisposable {
  redirectUrl: string;
  state: string;
  answer: Promise<URLSearchParams>;
}

function listen(port: number): Callback {
  const state = crypto.randomUUID();
  const { promise: answer, resolve } = Promise.withResolvers<URLSearchParams>();
  const timer = setTimeout(
    resolve,
    WAIT_MS,
    new URLSearchParams({ error: 'no answer within five minutes' }),
  );
  const server = Bun.serve({
    hostname: '127.0.0.1',
    port,
    fetch(request) {
      const { searchParams } = new URL(request.url);
      if (searchParams.get('state') !== state)
        return new Response('Unknown login.', { status: 400 });
      resolve(searchParams);
      return new Response('You can close this page and return to minicode.');
    },
  });
  return {
    // A client that was registered beforehand has its address on record by name.
    redirectUrl: `http://${port ? 'localhost' : '127.0.0.1'}:${server.port}/callback`,
    state,
    answer,
    async [Symbol.asyncDispose]() {
      clearTimeout(timer);
      // Lets the browser have its page first.
      await Promise.race([server.stop(), Bun.sleep(STOP_MS)]);
      await server.stop(true);
    },
  };
}
