import * as z from 'zod';

/** A key that is not listed here is kept, so that the hook can be refused. */
export interface HookEntry {
  type?: string;
  command?: string;
  /** With these, `command` is a program, and no shell is involved. */
  args?: string[];
  /** A permission rule that the call must match. */
  if?: string;
  async?: boolean;
  shell?: string;
  onFailure?: string;
  /** In seconds. */
  timeout?: number;
}

/** By event, as Claude Code writes them. */
export type HookSettings = Record<
  string,
  { matcher?: string; hooks: HookEntry[] }[]
>;

export function hooksSchema(): z.ZodType<HookSettings, HookSettings> {
  const text = z.string().optional();
  const hook = z.looseObject({
    type: text,
    command: text,
    args: z.array(z.string()).optional(),
    if: text,
    async: z.boolean().optional(),
    shell: text,
    onFailure: text,
    timeout: z.number().positive().optional(),
  });
  return z.record(
    z.string(),
    z.array(z.looseObject({ matcher: text, hooks: z.array(hook) })),
  );
}
