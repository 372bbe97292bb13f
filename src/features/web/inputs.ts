import * as z from 'zod';
import { url } from '../../services/config/fields.ts';

export const fetchInput = z.lazy(() =>
  z.object({
    url,
    format: z.enum(['markdown', 'text', 'html']).default('markdown'),
    timeout: z.number().positive().max(120).default(30).describe('Seconds'),
  }),
);

export const searchInput = z.lazy(() =>
  z.object({
    query: z.string().trim().min(1).max(400),
    num_results: z.number().int().min(1).max(20).default(8),
  }),
);

export const browserInput = z.lazy(() => {
  const { format, timeout } = fetchInput.unwrap().shape;
  const selector = z
    .string()
    .min(1)
    .describe('CSS, or text=Label, or role=button[name="Label"]');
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
  return z.object({
    url: url.optional().describe('Omit to stay on the open page'),
    actions: z.array(action).default([]),
    format,
    timeout,
  });
});

export type Format = FetchInput['format'];
export type Action = BrowserInput['actions'][number];
export type FetchInput = z.infer<typeof fetchInput>;
export type SearchInput = z.infer<typeof searchInput>;
export type BrowserInput = z.infer<typeof browserInput>;
