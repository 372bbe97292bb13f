type NetworkFault =
  'unreachable' | 'dropped' | 'untrusted' | 'tls' | 'proxy' | 'redirect';

/** A request that got no answer. The message names address, cause and cure. */
export class NetworkError extends Error {
  constructor(
    readonly fault: NetworkFault,
    message: string,
  ) {
    super(message);
  }
}

const UNKNOWN_AUTHORITY = /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY)|UNTRUSTED/;

export function explain(error: unknown, url: URL, proxy?: URL): NetworkError {
  const { code = '', message } = error as { code?: string; message: string };
  if (UNKNOWN_AUTHORITY.test(code)) {
    return new NetworkError(
      'untrusted',
      `The certificate of ${url.host} comes from an unknown authority (${code}). Add your company's CA to the system store, or name its PEM file in "caFile".`,
    );
  }
  if (/CERT|TLS|SSL|EPROTO/.test(code)) {
    return new NetworkError(
      'tls',
      `No secure connection to ${url.host} (${code}). Check the host name, the clock, that the server speaks https, and whether it wants a "certFile".`,
    );
  }
  if (proxy && /PROXY/.test(code)) {
    return new NetworkError(
      'proxy',
      `The proxy ${proxy.host} would not connect to ${url.host}. Check the credentials in HTTPS_PROXY, or list the host in NO_PROXY.`,
    );
  }
  if (/ECONNRESET|EPIPE|ConnectionClosed/.test(code)) {
    return new NetworkError('dropped', `${url.host} closed the connection.`);
  }
  if (/ENOTFOUND|EAI_/.test(code)) {
    return unreachable(url, proxy, 'the name is unknown');
  }
  // Without a code the request itself was bad, and the message may quote it.
  const cause = /refused/i.test(code) ? 'connection refused' : code;
  return unreachable(url, proxy, cause || message.replace(/['"].*/s, '…'));
}

export function unreachable(
  url: URL,
  proxy: URL | undefined,
  cause: string,
): NetworkError {
  return new NetworkError(
    'unreachable',
    proxy
      ? `Cannot reach ${url.origin} through the proxy ${proxy.host}: ${cause}. Check HTTPS_PROXY and HTTP_PROXY, or list the host in NO_PROXY.`
      : `Cannot reach ${url.origin}: ${cause}. Check the address, and that the server is running.`,
  );
}
