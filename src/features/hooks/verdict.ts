import * as z from 'zod';
import { parseJson } from '../../protocol/json.ts';
import type { JsonObject } from '../../protocol/message.ts';
import type { Finished } from './execute.ts';

const BLOCKING_EXIT_CODE = 2;

const text = z.string().optional().catch(undefined);
const outputSchema = z.object({
  continue: z.boolean().optional().catch(undefined),
  stopReason: text,
  systemMessage: text,
  decision: text,
  reason: text,
  hookSpecificOutput: z
    .object({
      additionalContext: text,
      permissionDecision: text,
      permissionDecisionReason: text,
      updatedInput: z
        .record(z.string(), z.unknown())
        .optional()
        .catch(undefined),
    })
    .optional()
    .catch(undefined),
});

/** What one hook said. Each reason is for the model or the user to read. */
export interface HookOutput {
  block?: string;
  ask?: string;
  allow?: boolean;
  input?: JsonObject;
  /** For the model. */
  context?: string;
  /** Output that was not JSON; some events take it as context. */
  plain?: string;
  /** For the user. */
  message?: string;
  /** End the whole turn. */
  halt?: string;
}

/** Throws if the hook failed, which blocks nothing. */
export function interpret({ code, stdout, stderr, cut }: Finished): HookOutput {
  if (code === BLOCKING_EXIT_CODE)
    return { block: stderr || stdout || 'a hook blocked it' };
  if (code !== 0) throw new Error(`exit code ${code}. ${stderr}`.trim());
  // What was cut off may have been a refusal.
  if (cut && stdout.startsWith('{'))
    return { block: "a hook's JSON output is over the limit of 1 MiB" };
  const { data } = outputSchema.safeParse(parseJson(stdout));
  if (!data) return { plain: stdout };
  const specific = data.hookSpecificOutput ?? {};
  const decision = specific.permissionDecision ?? data.decision;
  const reason = specific.permissionDecisionReason ?? data.reason;
  return {
    block:
      decision === 'deny' || data.decision === 'block'
        ? reason || 'a hook blocked it'
        : undefined,
    ask: decision === 'ask' ? reason || 'a hook asks about it' : undefined,
    allow: decision === 'allow' || decision === 'approve',
    input: specific.updatedInput,
    context: specific.additionalContext,
    message: data.systemMessage,
    halt:
      data.continue === false
        ? data.stopReason || 'A hook stopped the turn.'
        : undefined,
  };
}
