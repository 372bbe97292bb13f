import * as z from 'zod';
import { isEncoding } from '../../platform/text.ts';
import { LANGUAGES } from '../../protocol/language.ts';
import { STRATEGIES } from '../../protocol/strategy.ts';
import { findSpelling } from '../../protocol/words.ts';
import { MODES } from '../permission/modes.ts';
import { isRule, RULE_HELP } from '../permission/rule.ts';
import { lspSchema } from './code-schema.ts';
import { count, flag, name, url } from './fields.ts';
import { hooksSchema } from './hooks-schema.ts';
import { sandboxSchema } from './sandbox-schema.ts';
import { server } from './server-schema.ts';

export const rules = (): z.ZodOptional<z.ZodArray<z.ZodString>> =>
  z.array(z.string().refine(isRule, RULE_HELP)).optional();

const providerSchema = z.strictObject({
  ...server,
  preset: name,
  /** Those that the web UI offers. Any other may be named as well. */
  models: z.array(name.unwrap()).optional(),
});

const keyed = { apiKey: server.apiKey, apiKeyEnv: server.apiKeyEnv };
const modelServer = { ...keyed, baseUrl: url, model: name.unwrap() };

/** A getter builds its schema only for a file that has the key. */
const settings = {
  ...server,
  $schema: z.string().optional(),
  provider: name,
  providers: z.record(z.string(), providerSchema).optional(),
  systemPrompt: z.string().optional(),
  get logLevel() {
    return z.enum(['debug', 'info', 'warn', 'error', 'silent']).optional();
  },
  get language() {
    return z.enum(LANGUAGES).optional();
  },
  get theme() {
    return z.enum(['auto', 'dark', 'light']).optional();
  },
  fullscreen: flag,
  /** Whether the terminal UI rings, notifies and sets the window's title. */
  notify: flag,
  get strategy() {
    return z.enum(STRATEGIES).optional();
  },
  /** `false` also keeps one from being inferred. */
  get check() {
    return z.union([z.string().trim().min(1), z.literal(false)]).optional();
  },
  maxConcurrency: count,
  get embedding() {
    return z.strictObject(modelServer).optional();
  },
  get rerank() {
    return z.strictObject(modelServer).optional();
  },
  get qdrant() {
    return z.strictObject({ ...keyed, url, collection: name }).optional();
  },
  get knowledge() {
    return z
      .strictObject({ enrich: flag, expand: flag, hyde: flag, rerank: flag })
      .optional();
  },
  get memory() {
    return z
      .strictObject({
        refine: flag,
        refineSeconds: count,
        noteCapacity: count,
        noteMinutes: count,
      })
      .optional();
  },
  caFile: name,
  certFile: name,
  keyFile: name,
  keepSessionsDays: count,
  shell: name,
  /** That of the files which are not UTF-8. Without it, each one's is guessed. */
  get encoding() {
    return z
      .string()
      .refine(
        isEncoding,
        'is no known encoding, such as "gbk" or "windows-1252"',
      )
      .optional();
  },
  get lsp() {
    return lspSchema().optional();
  },
  format: flag,
  /** Each entry is checked when it is used, so that a broken one stops nothing. */
  get mcpServers() {
    return z.record(z.string(), z.unknown()).optional();
  },
  browser: name,
  get webSearch() {
    return z
      .strictObject({
        provider: z.enum(['tavily', 'exa', 'duckduckgo', 'searxng']),
        baseUrl: server.baseUrl,
        ...keyed,
        type: name,
        livecrawl: name,
      })
      .refine(
        ({ provider, baseUrl }) => provider !== 'searxng' || baseUrl,
        'searxng needs a "baseUrl"',
      )
      .optional();
  },
  get hooks() {
    return hooksSchema().optional();
  },
  get sandbox() {
    return sandboxSchema().optional();
  },
  get permissions() {
    return z
      .strictObject({
        mode: z.enum(MODES).optional(),
        allow: rules(),
        ask: rules(),
        deny: rules(),
      })
      .optional();
  },
};

export const settingsSchema = z.strictObject(settings);

/** The part of `settingsSchema` that a file with these keys needs. */
export function settingsSchemaFor(keys: string[]): z.ZodType<Settings> {
  const names = Object.keys(settings) as (keyof Settings)[];
  const given = keys.map((key) => findSpelling(names, key));
  const wanted = names.filter((key) => given.includes(key));
  // The error for an unknown key lists all the known ones.
  if (wanted.length < keys.length) return settingsSchema;
  return z.strictObject(
    Object.fromEntries(wanted.map((key) => [key, settings[key]])),
  );
}

/** What even an untrusted project may say: it can only narrow permissions. */
export const untrustedSchema = z.object({
  get permissions() {
    return z.object({ ask: rules(), deny: rules() }).optional();
  },
});

export type Settings = z.infer<typeof settingsSchema>;
export type ProviderSettings = z.infer<typeof providerSchema>;

/** The settings of one source. */
export interface Layer {
  kind: 'baked' | 'user' | 'project' | 'environment' | 'flags';
  /** The file, if it is one. */
  path?: string;
  /** What was wrong in it, and was passed over. */
  problems?: string[];
  settings: Settings;
}
