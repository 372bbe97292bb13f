import * as z from 'zod';
import { MODES } from '../permission/modes.ts';

const name = z.string().trim().min(1);
const count = z.number().int().positive();
const url = z
  .string()
  .trim()
  .refine(
    (text) => /^https?:\/\//i.test(text) && URL.canParse(text),
    'expected an address that starts with http:// or https://',
  );

/** What can be said of a server: at the top level, or under `providers`. */
const server = {
  baseUrl: url.optional(),
  api: z.enum(['chat', 'responses', 'anthropic']).optional(),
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
};

const providerSchema = z.strictObject({ ...server, preset: name.optional() });

export const settingsSchema = z.strictObject({
  ...server,
  $schema: z.string().optional(),
  provider: name.optional(),
  providers: z.record(z.string(), providerSchema).optional(),
  systemPrompt: z.string().optional(),
  logLevel: z.enum(['debug', 'info', 'warn', 'error', 'silent']).optional(),
  caFile: name.optional(),
  shell: name.optional(),
  permissions: z.strictObject({ mode: z.enum(MODES).optional() }).optional(),
});

export type Settings = z.infer<typeof settingsSchema>;
export type ProviderSettings = z.infer<typeof providerSchema>;

/** The settings of one source. */
export interface Layer {
  kind: 'baked' | 'user' | 'project' | 'environment' | 'flags';
  /** The file, if it is one. */
  path?: string;
  settings: Settings;
}
