import * as z from 'zod';
import { APIS } from '../llm/provider.ts';
import { count, flag, name, secret, url } from './fields.ts';

/** What can be said of a server: at the top level, or under `providers`. */
export const server = {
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
  streamIdleSeconds: count,
  toolCalls: z.enum(['native', 'text']).optional(),
  smallModel: flag,
};
