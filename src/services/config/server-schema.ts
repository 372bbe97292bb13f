/** The part of the settings that variables can give, so every run needs it. */
import * as z from 'zod';
import { APIS } from '../llm/provider.ts';

export const name = z.string().trim().min(1).optional();
export const count = z.number().int().positive().optional();
export const flag = z.boolean().optional();
export const url = z
  .string()
  .trim()
  .refine(
    (text) => /^https?:\/\//i.test(text) && URL.canParse(text),
    'expected an address that starts with http:// or https://',
  );

/** What can be said of a server: at the top level, or under `providers`. */
export const server = {
  baseUrl: url.optional(),
  api: z.enum(APIS).optional(),
  apiKey: z.string().trim().optional(),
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
