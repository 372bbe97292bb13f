import type { Session } from '../../../agent/session.ts';
import type { Environment } from '../../../platform/host.ts';
import { bareHost, isLoopback } from '../../../platform/http/address.ts';
import { proxyFor } from '../../../platform/http/proxy.ts';
import { ruleAgainst } from '../rules.ts';

const PRIVATE_ADDRESS =
  /^((10|192\.168|169\.254|172\.(1[6-9]|2\d|3[01]))(\.\d+)+$|\[(f[cde]|::ffff:))/;

/** Decides which of a page's requests go out. */
export class RequestFilter {
  /** Judges a navigation. Set only while a call runs. */
  permit?: (url: string) => Promise<void>;
  private readonly visited = new Set<string>();

  constructor(
    private readonly session: Session,
    private readonly env: Environment,
  ) {}

  /**
   * Throws the reason for a refusal. If it gives an address, the request must go
   * there, since the name may lead elsewhere when it is looked up again.
   */
  async check(
    url: URL,
    { isNavigation = false } = {},
  ): Promise<string | undefined> {
    if (!/^https?:$/.test(url.protocol))
      throw new Error('only http(s) is loaded');
    if (!isNavigation) return this.checkPart(url);
    if (this.permit) {
      await this.permit(url.href);
      this.visited.add(url.hostname);
    } else if (!this.visited.has(url.hostname)) {
      throw new Error('the page left for another host between calls');
    }
    return undefined;
  }

  /** A script, picture, frame or socket. Nobody is asked about these. */
  private async checkPart(url: URL): Promise<string | undefined> {
    const visited = this.visited.has(url.hostname);
    const rule = ruleAgainst(this.session, url.href);
    if (rule && (rule.decision === 'deny' || !visited))
      throw new Error(rule.reason);
    const { decision, reason } = await this.session.permissions.judge(
      'WebBrowser',
      [{ kind: 'reach', url: url.href }],
    );
    if (decision === 'deny') throw new Error(reason);
    if (visited || decision !== 'ask') return undefined;
    const hosts = await this.addressesOf(url);
    if (hosts.some((host) => isLocal(new URL(`http://${host}`))))
      throw new Error('it is a local address that was not approved');
    // Over TLS, a local server has no certificate for an outside name.
    return url.protocol === 'http:' ? hosts[0] : undefined;
  }

  /** As a URL writes them, with IPv4 first. */
  private async addressesOf(url: URL): Promise<string[]> {
    if (isLocal(url)) return [url.hostname];
    // A proxy resolves names itself, and decides what they may reach.
    if (await proxyFor(url, this.env)) return [];
    return (await Bun.dns.lookup(bareHost(url)))
      .sort((a, b) => a.family - b.family)
      .map(({ address, family }) => (family === 6 ? `[${address}]` : address));
  }
}

function isLocal(url: URL): boolean {
  return isLoopback(url) || PRIVATE_ADDRESS.test(url.hostname);
}
