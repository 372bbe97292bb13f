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

  /** Throws the reason for a refusal. */
  async check(url: URL, { isNavigation = false } = {}): Promise<void> {
    if (!/^https?:$/.test(url.protocol))
      throw new Error('only http(s) is loaded');
    if (!isNavigation) return this.checkPart(url);
    if (this.permit) {
      await this.permit(url.href);
      this.visited.add(url.hostname);
    } else if (!this.visited.has(url.hostname)) {
      throw new Error('the page left for another host between calls');
    }
  }

  /** A script, picture, frame or socket. Nobody is asked about these. */
  private async checkPart(url: URL): Promise<void> {
    const visited = this.visited.has(url.hostname);
    const rule = ruleAgainst(this.session, url.href);
    if (rule && (rule.decision === 'deny' || !visited))
      throw new Error(rule.reason);
    const { decision, reason } = await this.session.permissions.judge(
      'WebBrowser',
      [{ kind: 'reach', url: url.href }],
    );
    if (decision === 'deny') throw new Error(reason);
    if (visited) return;
    if (decision === 'ask' && (await this.leadsInside(url)))
      throw new Error('it is a local address that was not approved');
  }

  private async leadsInside(url: URL): Promise<boolean> {
    if (isLocal(url)) return true;
    // A proxy resolves names itself, and decides what they may reach.
    if (await proxyFor(url, this.env)) return false;
    return (await Bun.dns.lookup(bareHost(url))).some(({ address, family }) =>
      isLocal(new URL(`http://${family === 6 ? `[${address}]` : address}`)),
    );
  }
}

function isLocal(url: URL): boolean {
  return isLoopback(url) || PRIVATE_ADDRESS.test(url.hostname);
}
