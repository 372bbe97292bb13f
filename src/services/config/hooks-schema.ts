import * as z from 'zod';

interface Hook {
  type?: string;
  command?: string;
  /** In seconds. */
  timeout?: number;
}

/** By event, as Claude Code writes them. Its other fields are passed over. */
export type HookSettings = Record<
  string,
  { matcher?: string; hooks: Hook[] }[]
>;

export function hooksSchema(): z.ZodType<HookSettings, HookSettings> {
  const text = z.string().optional();
  const hook = z.object({
    type: text,
    command: text,
    timeout: z.number().positive().optional(),
  });
  return z.record(
    z.string(),
    z.array(z.object({ matcher: text, hooks: z.array(hook) })),
  );
}
