import * as z from 'zod';

const hook = z.object({
  type: z.string().optional(),
  command: z.string().optional(),
  /** In seconds. */
  timeout: z.number().positive().optional(),
});

/** By event, as Claude Code writes them. Its other fields are passed over. */
export const hooksSchema = z.record(
  z.string(),
  z.array(z.object({ matcher: z.string().optional(), hooks: z.array(hook) })),
);

export type HookSettings = z.infer<typeof hooksSchema>;
