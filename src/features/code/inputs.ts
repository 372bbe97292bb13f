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
