import * as z from 'zod';

export const outlineInput = z.lazy(() =>
  z.object({
    path: z
      .string()
      .optional()
      .describe('file or folder; default: the project'),
    query: z
      .string()
      .max(1000)
      .optional()
      .describe("a symbol's name, or words"),
  }),
);

export const lspInput = z.lazy(() =>
  z.object({
    operation: z.enum([
      'definition',
      'references',
      'hover',
      'diagnostics',
      'rename',
    ]),
    file_path: z.string().describe('a file in which the symbol stands'),
    symbol: z
      .string()
      .max(500)
      .optional()
      .describe('its name; not for diagnostics'),
    line: z
      .int()
      .min(1)
      .optional()
      .describe('its line, if the name has several meanings'),
    new_name: z.string().max(500).optional().describe('only for rename'),
  }),
);
export type LspInput = z.infer<typeof lspInput>;
