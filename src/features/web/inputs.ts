import * as z from 'zod';

const address = z
  .string()
  .trim()
  .refine(
    (text) => /^https?:\/\//i.test(text) && URL.canParse(text),
    'expected an address that starts with http:// or https://',
  );
const format = z.enum(['markdown', 'text', 'html']).default('markdown');
const timeout = z.number().positive().max(120).default(30).describe('Seconds');
const selector = z
  .string()
  .min(1)
  .describe('CSS, or text=Label, or role=button[name="Label"]');

export const fetchInput = z.object({ url: address, format, timeout });

export const searchInput = z.object({
  query: z.string().trim().min(1).max(400),
  num_results: z.number().int().min(1).max(20).default(8),
});

const action = z.discriminatedUnion('action', [
  z.object({ action: z.literal('click'), selector }),
  z.object({
    action: z.literal('type'),
    selector,
    text: z.string(),
    submit: z.boolean().optional().describe('Then press Enter'),
  }),
  z.object({ action: z.literal('wait'), selector }),
  z.object({ action: z.literal('screenshot') }),
]);

export const browserInput = z.object({
  url: address.optional().describe('Omit to stay on the open page'),
  actions: z.array(action).default([]),
  format,
  timeout,
});

export type Format = z.infer<typeof format>;
export type Action = z.infer<typeof action>;
export type FetchInput = z.infer<typeof fetchInput>;
export type SearchInput = z.infer<typeof searchInput>;
export type BrowserInput = z.infer<typeof browserInput>;
