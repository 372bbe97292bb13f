import * as z from 'zod';
import type { Environment } from '../../platform/host.ts';

const text = z.union([z.string(), z.number(), z.boolean()]);
const texts = z.record(z.string(), text).optional();

/** Keys that only other agents know are dropped, and findings.ts names them. */
export const serverSchema = z
  .object({
    type: z.enum(['stdio', 'http', 'streamable-http', 'sse']).optional(),
    command: z.string().trim().min(1).optional(),
    args: z.array(text).optional(),
    env: texts,
    cwd: z.string().optional(),
    protocol: z.enum(['newline', 'content-length']).optional(),
    url: z.string().trim().min(1).optional(),
    headers: texts,
    oauth: z
      .object({
        clientId: z.string().optional(),
        clientSecret: z.string().optional(),
        /** The address of a published description of the client, in place of registering. */
        clientMetadataUrl: z.string().optional(),
        scopes: z.union([z.string(), z.array(z.string())]).optional(),
        /** With `client_credentials`, no person signs in. */
        grant: z.enum(['authorization_code', 'client_credentials']).optional(),
        /** PEM text that signs for the client, in place of a secret. */
        privateKey: z.string().optional(),
        algorithm: z.string().optional(),
        callbackPort: z.number().int().min(1).max(65535).optional(),
      })
      .optional(),
    enabled: z.boolean().optional(),
    disabled: z.boolean().optional(),
    /** Milliseconds, for connecting and for each request. */
    timeout: z.number().int().positive().max(86_400_000).optional(),
  })
  .refine(
    ({ command, url }) => (command === undefined) !== (url === undefined),
    'give either "command" or "url"',
  );

export type McpServerConfig = z.infer<typeof serverSchema>;

const VARIABLE = /\$(?:\{([A-Za-z_]\w*)(?::-([^}]*))?\}|([A-Za-z_]\w*))/g;

/** Fills in variables. One that is unset and has no default stays as written. */
export function expandVariables(
  config: McpServerConfig,
  env: Environment,
): { config: McpServerConfig; unset: string[] } {
  const unset = new Set<string>();
  const fill = (
    whole: string,
    braced?: string,
    fallback?: string,
    bare?: string,
  ): string => {
    const name = braced ?? bare ?? '';
    const value = Object.hasOwn(env, name) ? env[name] : undefined;
    if (fallback !== undefined) return value || fallback;
    if (value === undefined) unset.add(name);
    return value ?? whole;
  };
  const expanded = JSON.parse(JSON.stringify(config), (_, value) =>
    typeof value === 'string' ? value.replace(VARIABLE, fill) : value,
  );
  return { config: expanded, unset: [...unset] };
}

export function asStrings(
  values: McpServerConfig['env'] = {},
): Record<string, string> {
  return Object.fromEntries(
    Object.entries(values).map(([key, one]) => [key, String(one)]),
  );
}

export function addressOf({ url = '' }: McpServerConfig): URL {
  const address = URL.parse(url);
  if (address && /^https?:$/.test(address.protocol)) return address;
  throw new Error('"url" must start with http:// or https://.');
}
