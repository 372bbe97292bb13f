import * as z from 'zod';
import { isLoopback } from '../../../platform/http/address.ts';

const ADDRESSES = new Map([
  ['feishu', 'https://open.feishu.cn'],
  ['lark', 'https://open.larksuite.com'],
]);

const domain = z
  .string()
  .trim()
  .refine(
    (name) => ADDRESSES.has(name) || isSafeAddress(name),
    'Give an https:// address, or "feishu" or "lark".',
  );

/** What a user sets. An absent or empty secret keeps the one that is stored. */
export const settingsSchema = z.object({
  name: z.string().trim().min(1).max(100),
  domain: domain.default('feishu'),
  appId: z
    .string()
    .trim()
    .regex(/^cli_[0-9a-fA-F]{16}$/, 'An App ID is "cli_" and 16 hex digits.'),
  appSecret: z.string().trim().max(500).optional(),
  /** Seals the secret, where the data folder may travel. It is not stored. */
  passphrase: z.string().max(500).optional(),
  bot: z.string().default('default'),
  enabled: z.boolean().default(true),
});

/** What is stored. The secret may be sealed. */
export const connectionSchema = settingsSchema
  .omit({ passphrase: true })
  .extend({
    id: z.string().regex(/^[\w-]+$/),
    users: z.array(z.string()).default([]),
  });

/** What is shown. */
export const statusSchema = connectionSchema.omit({ appSecret: true }).extend({
  hasSecret: z.boolean(),
  state: z.enum(['connecting', 'connected', 'failed', 'off']),
  error: z.string().optional(),
  /** The code that would pair a user now. */
  pairing: z.object({ code: z.string(), expiresAt: z.number() }).optional(),
});

export type Settings = z.infer<typeof settingsSchema>;
export type Connection = z.infer<typeof connectionSchema>;
export type Status = z.infer<typeof statusSchema>;
export type Health = Pick<Status, 'state' | 'error'>;

export interface Credentials {
  address: string;
  appId: string;
  appSecret: string;
}

export function addressOf(domain: string): string {
  return ADDRESSES.get(domain) ?? domain.replace(/\/+$/, '');
}

/** The secret is sent there, so plain HTTP stays on this machine. */
function isSafeAddress(address: string): boolean {
  const url = URL.parse(address);
  if (!url || url.username || url.password || url.search || url.hash)
    return false;
  return (
    url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url))
  );
}
