import * as z from 'zod';
import { LANGUAGES } from '../../protocol/language.ts';
import { STRATEGIES } from '../../protocol/strategy.ts';
import { APIS } from '../llm/provider.ts';
import { MODES } from '../permission/modes.ts';
import { isRule, RULE_HELP } from '../permission/rule.ts';
import { count, name, secret, url } from './fields.ts';
import { hooksSchema } from './hooks-schema.ts';

export const rules = z.array(z.string().refine(isRule, RULE_HELP)).optional();
const flag = z.boolean().optional();

/** What can be said of a server: at the top level, or under `providers`. */
const server = {
  baseUrl: url.optional(),
  api: z.enum(APIS).optional(),
  apiKey: secret,
  apiKeyEnv: name,
  headers: z.record(z.string(), z.string()).optional(),
  model: name,
  contextWindow: count,
  maxOutputTokens: count,
  temperature: z.number().min(0).max(2).optional(),
  topP: z.number().min(0).max(1).optional(),
  reasoningEffort: name,
  stream: flag,
  toolCalls: z.enum(['native', 'text']).optional(),
};

const providerSchema = z.strictObject({
  ...server,
  preset: name,
  /** Those that the web UI offers. Any other may be named as well. */
  models: z.array(name.unwrap()).optional(),
});

const webSearchSchema = z
  .strictObject({
    provider: z.enum(['tavily', 'exa', 'duckduckgo', 'searxng']),
    baseUrl: server.baseUrl,
    apiKey: server.apiKey,
    apiKeyEnv: server.apiKeyEnv,
    type: name,
    livecrawl: name,
  })
  .refine(
    ({ provider, baseUrl }) => provider !== 'searxng' || baseUrl,
    'searxng needs a "baseUrl"',
  );

const keyed = { apiKey: server.apiKey, apiKeyEnv: server.apiKeyEnv };
const modelServer = z.strictObject({
  ...keyed,
  baseUrl: url,
  model: name.unwrap(),
});

export const settingsSchema = z.strictObject({
  ...server,
  $schema: z.string().optional(),
  provider: name,
  providers: z.record(z.string(), providerSchema).optional(),
  systemPrompt: z.string().optional(),
  logLevel: z.enum(['debug', 'info', 'warn', 'error', 'silent']).optional(),
  language: z.enum(LANGUAGES).optional(),
  theme: z.enum(['auto', 'dark', 'light']).optional(),
  fullscreen: flag,
  strategy: z.enum(STRATEGIES).optional(),
  maxConcurrency: count,
  embedding: modelServer.optional(),
  rerank: modelServer.optional(),
  qdrant: z.strictObject({ ...keyed, url, collection: name }).optional(),
  knowledge: z
    .strictObject({
      enrich: flag,
      expand: flag,
      hyde: flag,
      rerank: flag,
    })
    .optional(),
  memory: z
    .strictObject({
      refine: flag,
      refineSeconds: count,
      noteCapacity: count,
      noteMinutes: count,
    })
    .optional(),
  caFile: name,
  certFile: name,
  keyFile: name,
  keepSessionsDays: count,
  shell: name,
  /** Each entry is checked when it is used, so that a broken one stops nothing. */
  mcpServers: z.record(z.string(), z.unknown()).optional(),
  browser: name,
  webSearch: webSearchSchema.optional(),
  hooks: hooksSchema.optional(),
  sandbox: z.enum(['auto', 'bubblewrap', 'landlock', 'off']).optional(),
  permissions: z
    .strictObject({
      mode: z.enum(MODES).optional(),
      allow: rules,
      ask: rules,
      deny: rules,
    })
    .optional(),
});

/** What even an untrusted project may say: it can only narrow permissions. */
export const untrustedSchema = z.object({
  permissions: z.object({ ask: rules, deny: rules }).optional(),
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
