import { timingSafeEqual } from 'node:crypto';
import { isIP } from 'node:net';
import { hostname } from 'node:os';
import { HttpError } from './route.ts';

const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '[::1]'];

export const SECURITY_HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self' data: blob:",
    "font-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; '),
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
  'referrer-policy': 'no-referrer',
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'permissions-policy': 'camera=(), microphone=(), geolocation=()',
} as const;

/** Lets in only the user who was shown the token. */
export class Guard {
  readonly token = crypto.getRandomValues(Buffer.alloc(24)).toString('hex');

  /** `host` is where the server listens, as it is written in a URL. */
  constructor(private readonly host: string) {}

  get loopback(): boolean {
    return LOOPBACK_NAMES.includes(this.host);
  }

  /** Refuses other sites' pages, even under a name that they point at us. */
  checkSite({ headers }: Request): void {
    const asked = URL.parse(`http://${headers.get('host') ?? ''}`);
    if (!asked || !this.answersTo(asked.hostname))
      throw new HttpError(403, 'This server does not answer to that Host.');
    const origin = headers.get('origin');
    if (origin !== null && URL.parse(origin)?.host !== asked.host)
      throw new HttpError(403, 'Requests from another origin are refused.');
  }

  checkToken({ headers }: Request): void {
    const header = headers.get('authorization') ?? '';
    // A browser lets a page set no header of a WebSocket but this one.
    const protocols = headers.get('sec-websocket-protocol') ?? '';
    const given =
      /^Bearer +(\S+)$/i.exec(header)?.[1] ??
      /^minicode, *(\S+)$/.exec(protocols)?.[1] ??
      '';
    if (timingSafeEqual(digest(given), digest(this.token))) return;
    throw new HttpError(
      401,
      'The token is missing or wrong. Use the address that "minicode serve" printed.',
    );
  }

  private answersTo(name: string): boolean {
    if (name === this.host || LOOPBACK_NAMES.includes(name)) return true;
    if (this.loopback) return false;
    const isAddress = isIP(name.replace(/^\[|\]$/g, '')) !== 0;
    return isAddress || name === hostname().toLowerCase();
  }
}

/** Of one length, whatever was sent. */
function digest(text: string): Uint8Array {
  return new Bun.CryptoHasher('sha256').update(text).digest();
}
