import * as z from 'zod';
import { APIS } from '../../../services/llm/provider.ts';

/** Stands for a server that is in force with no entry in `providers`. */
export const UNNAMED = '@current';

const api = z.enum(APIS);
const model = z.string().trim().max(200);
export const passphrase = z.string().min(1).max(1000);

/** A field that is left out stays as it is. An empty key or model is removed. */
export const providerEdit = z.strictObject({
  address: z.string().trim().min(1).max(2000).optional(),
  api: api.optional(),
  model: model.optional(),
  contextWindow: z.number().int().positive().nullable().optional(),
  apiKey: z
    .string()
    .trim()
    .max(8000)
    .regex(/^[ -~]*$/, 'a key is one line of ASCII')
    .optional(),
  passphrase: passphrase.optional(),
});

export const newProvider = providerEdit.extend({
  name: z
    .string()
    .trim()
    .max(60)
    .regex(
      /^[\p{L}\d][\p{L}\d ._:-]*$/u,
      'use letters, digits, spaces and . _ : -',
    )
    .optional(),
  preset: z.string().optional(),
});

const providerView = z.object({
  name: z.string(),
  preset: z.string().optional(),
  address: z.string().optional(),
  api,
  model: z.string().optional(),
  models: z.array(z.string()),
  contextWindow: z.number().optional(),
  key: z.enum(['none', 'set', 'sealed', 'locked']),
  source: z.enum(['baked', 'user', 'project', 'environment', 'flags']),
  inForce: z.boolean(),
  editable: z.boolean(),
  removable: z.boolean(),
  /** Why it cannot be used. */
  problem: z.string().optional(),
});

export const providerList = z.object({
  providers: z.array(providerView),
  presets: z.array(
    z.object({
      id: z.string(),
      label: z.string(),
      api,
      address: z.string().optional(),
    }),
  ),
  /** The variables and files that win over the user's choice. */
  overriders: z.array(z.string()),
  /** The passphrase that saving a key takes. */
  passphrase: z.enum(['none', 'new', 'existing']),
});

export const report = z.object({
  ok: z.boolean(),
  notes: z.array(
    z.object({
      level: z.enum(['success', 'info', 'warning', 'danger']),
      text: z.string(),
    }),
  ),
  models: z.array(z.string()).optional(),
});

export type ProviderEdit = z.infer<typeof providerEdit>;
export type NewProvider = z.infer<typeof newProvider>;
export type ProviderView = z.infer<typeof providerView>;
export type ProviderList = z.infer<typeof providerList>;
export type Report = z.infer<typeof report>;
