import type { JsonObject, ToolCall, ToolMessage } from '../protocol/message.ts';
import { type AuthorizeOptions, authorize } from './authorize.ts';
import { execute } from './execute.ts';
import { accessesOf, prepare, show } from './prepare.ts';
import { failure } from './result.ts';
import { maskSecrets } from './secrets.ts';
import type { Session } from './session.ts';
import { Spiller } from './spill.ts';
import type { Turn } from './turn.ts';

interface CallOptions extends AuthorizeOptions {
  /** Takes each result as it is ready. By default it joins the conversation. */
  deliver?(result: ToolMessage): void;
  /** Calls that have not started give way to a message that the user has sent. */
  yieldsToInput?: boolean;
}

const OWN = 'own_';
const USER_SPOKE =
  'Not run: the user has sent a message. Read it, then call again if this is still wanted.';

/** Whether a call is minicode's or the user's, and not the model's. */
export function isOwnCall({ id }: ToolCall): boolean {
  return id.startsWith(OWN);
}

/** Runs one call that no reply made. Its result stays out of the conversation. */
export async function callTool(
  session: Session,
  turn: Turn,
  name: string,
  input: JsonObject,
  options?: CallOptions,
): Promise<ToolMessage> {
  const call: ToolCall = {
    type: 'call',
    id: `${OWN}${Bun.randomUUIDv7('base64url')}`,
    name,
    input,
  };
  const [result] = await runCalls(session, turn, [call], {
    deliver() {},
    ...options,
  });
  return result as ToolMessage;
}

/**
 * Runs one reply's calls, and gives exactly one result for each, in call
 * order. Neighbouring reads run together; anything else runs alone, so that it
 * sees what the calls before it did.
 */
export async function runCalls(
  session: Session,
  turn: Turn,
  calls: readonly ToolCall[],
  {
    deliver = (result) => session.record(result),
    yieldsToInput,
    ...options
  }: CallOptions = {},
): Promise<ToolMessage[]> {
  const results: ToolMessage[] = [];
  const running: Promise<ToolMessage>[] = [];
  const spiller = new Spiller(session, calls.length);
  const drain = async (): Promise<void> => {
    for (const pending of running.splice(0)) {
      const whole = session.setup.redact(await pending);
      const result = await spiller.fit(whole);
      deliver(result);
      results.push(result);
    }
  };

  let userSpoke = false;
  const yieldToInput = (): void => {
    // A later call may depend on one that was skipped, even if the message is withdrawn.
    userSpoke ||= Boolean(yieldsToInput) && turn.queued.length > 0;
    if (userSpoke && !turn.signal.aborted) throw new Error(USER_SPOKE);
  };

  for (const call of calls) {
    try {
      yieldToInput();
      const prepared = await prepare(session, turn, call);
      if ('role' in prepared) {
        running.push(Promise.resolve(prepared));
        continue;
      }
      const accesses = await accessesOf(prepared);
      const onlyReads =
        accesses.length > 0 && accesses.every(({ kind }) => kind === 'read');
      const together = onlyReads || prepared.tool.spawns;
      if (!together) await drain();
      yieldToInput();
      show(prepared);
      const verdict = await authorize(prepared, accesses, turn, options).catch(
        (error) => failure(prepared.call, error),
      );
      const result =
        'role' in verdict
          ? Promise.resolve(verdict)
          : execute(prepared, accesses, verdict);
      running.push(
        result
          .then((message) => maskSecrets(session, message, prepared.permitted))
          .then((message) => ({ ...message, title: prepared.title })),
      );
      if (!together) await drain();
    } catch (error) {
      running.push(Promise.resolve(failure(call, error)));
    }
  }
  await drain();
  return results;
}
