import {
  ClientCredentialsProvider,
  type OAuthClientInformationMixed,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type OAuthTokens,
  PrivateKeyJwtProvider,
} from '@modelcontextprotocol/client';
import type { McpServerConfig } from './server-config.ts';

/** What a login leaves behind: a token of the user's, or an OAuth grant. */
export interface Login {
  token?: string;
  client?: OAuthClientInformationMixed;
  tokens?: OAuthTokens;
  /** What the server has since asked for. The next login includes it. */
  wantedScope?: string;
}

interface Flow {
  redirectUrl: string;
  state?: string;
  clientMetadataUrl?: string;
  redirect(url: URL): void | Promise<void>;
  /** Called when `login` has new tokens. */
  save?(): Promise<void>;
}

/** Lets the SDK read and renew `login`, which it changes in place. */
export function oauthProvider(login: Login, flow: Flow): OAuthClientProvider {
  let verifier = '';
  let discovered: OAuthDiscoveryState | undefined;
  return {
    redirectUrl: flow.redirectUrl,
    clientMetadataUrl: flow.clientMetadataUrl,
    // By default the SDK prints to the console.
    sdkLogger: {},
    clientMetadata: {
      client_name: 'minicode',
      redirect_uris: [flow.redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
    },
    state: () => flow.state ?? '',
    clientInformation: () => login.client,
    saveClientInformation(client) {
      login.client = client;
    },
    tokens: () => login.tokens,
    async saveTokens(tokens) {
      login.tokens = tokens;
      await flow.save?.();
    },
    invalidateCredentials() {
      login.tokens = undefined;
    },
    codeVerifier: () => verifier,
    saveCodeVerifier(given) {
      verifier = given;
    },
    // Only a browser's round trip needs it. A session must notice a server that has moved.
    discoveryState: () => (flow.state ? discovered : undefined),
    saveDiscoveryState(given) {
      discovered = given;
    },
    redirectToAuthorization: flow.redirect,
  };
}

/** For a session, which renews tokens but never opens a browser. */
export function renewingProvider(
  login: Login,
  save: () => Promise<void>,
): OAuthClientProvider {
  return oauthProvider(login, {
    redirectUrl: 'http://127.0.0.1/callback',
    async redirect({ searchParams }) {
      login.wantedScope = searchParams.get('scope') ?? undefined;
      await save();
    },
    save,
  });
}

/** For a server that takes the client's own credentials, with no person's consent. */
export function machineProvider({
  oauth,
}: McpServerConfig): OAuthClientProvider | undefined {
  if (oauth?.grant !== 'client_credentials') return undefined;
  const { clientId, clientSecret, privateKey, algorithm = 'ES256' } = oauth;
  const common = { scope: scopeOf(oauth.scopes), logger: {} };
  if (clientId && privateKey)
    return new PrivateKeyJwtProvider({
      ...common,
      clientId,
      privateKey,
      algorithm,
    });
  if (clientId && clientSecret)
    return new ClientCredentialsProvider({ ...common, clientId, clientSecret });
  throw new Error(
    'The grant "client_credentials" needs "clientId", and "clientSecret" or "privateKey".',
  );
}

/** All the scopes, each once, as OAuth writes them. */
export function scopeOf(
  ...lists: (string | string[] | null | undefined)[]
): string | undefined {
  const words = lists.flat().flatMap((list) => list?.match(/\S+/g) ?? []);
  return [...new Set(words)].join(' ') || undefined;
}
