import * as z from 'zod';
import { LANGUAGES } from '../../protocol/language.ts';
import { STRATEGIES } from '../../protocol/strategy.ts';
import { APIS } from '../llm/provider.ts';
import { MODES } from '../permission/modes.ts';
import { isRule, RULE_HELP } from '../permission/rule.ts';
import { hooksSchema } from './hooks-schema.ts';

const name = z.string().trim().min(1);
const count = z.number().int().positive();
export const url = z
  .string()
  .trim()
  .refine(
    (text) => /^https?:\/\//i.test(text) && URL.canParse(text),
    'expected an address that starts with http:// or https://',
  );

export const rules = z.array(z.string().refine(isRule, RULE_HELP)).optional();

/** What can be said of a server: at the top level, or under `providers`. */
const server = {
  baseUrl: url.optional(),
  api: z.enum(APIS).optional(),
  apiKey: z.string().trim().optional(),
  apiKeyEnv: name.optional(),
  headers: z.record(z.string(), z.string()).optional(),
  model: name.optional(),
  contextWindow: count.optional(),
  maxOutputTokens: count.optional(),
  temperature: z.number().min(0).max(2).optional(),
  topP: z.number().min(0).max(1).optional(),
  reasoningEffort: name.optional(),
  stream: z.boolean().optional(),
  toolCalls: z.enum(['native', 'text']).optional(),
};

const providerSchema = z.strictObject({
  ...server,
  preset: name.optional(),
  /** Those that the web UI offers. Any other may be named as well. */
  models: z.array(name).optional(),
});

const webSearchSchema = z
  .strictObject({
    provider: z.enum(['tavily', 'exa', 'duckduckgo', 'searxng']),
    baseUrl: server.baseUrl,
    apiKey: server.apiKey,
    apiKeyEnv: server.apiKeyEnv,
    type: name.optional(),
    livecrawl: name.optional(),
  })
  .refine(
    ({ provider, baseUrl }) => provider !== 'searxng' || baseUrl,
    'searxng needs a "baseUrl"',
  );

const keyed = { apiKey: server.apiKey, apiKeyEnv: server.apiKeyEnv };
const modelServer = z.strictObject({ ...keyed, baseUrl: url, model: name });

export const settingsSchema = z.strictObject({
  ...server,
  $schema: z.string().optional(),
  provider: name.optional(),
  providers: z.record(z.string(), providerSchema).optional(),
  systemPrompt: z.string().optional(),
  logLevel: z.enum(['debug', 'info', 'warn', 'error', 'silent']).optional(),
  language: z.enum(LANGUAGES).optional(),
  theme: z.enum(['auto', 'dark', 'light']).optional(),
  fullscreen: z.boolean().optional(),
  strategy: z.enum(STRATEGIES).optional(),
  maxConcurrency: count.optional(),
  embedding: modelServer.optional(),
  rerank: modelServer.optional(),
  qdrant: z
    .strictObject({ ...keyed, url, collection: name.optional() })
    .optional(),
  knowledge: z
    .strictObject({
      enrich: z.boolean(),
      expand: z.boolean(),
      hyde: z.boolean(),
      rerank: z.boolean(),
    })
    .partial()
    .optional(),
  memory: z
    .strictObject({
      refine: z.boolean().optional(),
      refineSeconds: count.optional(),
      noteCapacity: count.optional(),
      noteMinutes: count.optional(),
    })
    .optional(),
  caFile: name.optional(),
  certFile: name.optional(),
  keyFile: name.optional(),
  keepSessionsDays: count.optional(),
  shell: name.optional(),
  /** Each entry is checked when it is used, so that a broken one stops nothing. */
  mcpServers: z.record(z.string(), z.unknown()).optional(),
  browser: name.optional(),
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
