import type {
  OAuthClientProvider,
  OAuthDiscoveryState,
} from '@modelcontextprotocol/sdk/client/auth.js';
import type {
  OAuthClientInformationMixed,
  OAuthTokens,
} from '@modelcontextprotocol/sdk/shared/auth.js';

/** What a login leaves behind: a token of the user's, or an OAuth grant. */
export interface Login {
  token?: string;
  client?: OAuthClientInformationMixed;
  tokens?: OAuthTokens;
}

interface Flow {
  redirectUrl: string;
  state?: string;
  redirect(url: URL): void;
  /** Called when `login` has new tokens. */
  save?(): Promise<void>;
}

/** Lets the SDK read and renew `login`, which it changes in place. */
export function oauthProvider(login: Login, flow: Flow): OAuthClientProvider {
  let verifier = '';
  let discovered: OAuthDiscoveryState | undefined;
  return {
    redirectUrl: flow.redirectUrl,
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
    discoveryState: () => discovered,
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
    redirect() {},
    save,
  });
}
