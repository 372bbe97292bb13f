import { type Extension, perSession } from '../../agent/extension.ts';
import { isOwnCall } from '../../agent/pipeline.ts';
import type { Session } from '../../agent/session.ts';
import { type ToolCall, textOf } from '../../protocol/message.ts';

const REMIND_AT = 3;
/** While only these are called, nothing happens that could change their results. */
const LOOKUPS = ['Read', 'Glob', 'Grep'];
const REMINDER =
  'The same call gave the same result before. Use it: take another step, or answer.';

interface Streak {
  result: number | bigint;
  count: number;
}

/** A model may repeat calls that worked instead of going on. */
export function watchRepeats(): Pick<Extension, 'beforeTool' | 'afterTool'> & {
  forget(session: Session): undefined;
} {
  const streaksOf = perSession(() => new Map<number | bigint, Streak>());
  const keyOf = ({ name, input }: ToolCall): number | bigint =>
    Bun.hash(JSON.stringify([name, input]));
  return {
    forget: (session) => void streaksOf(session).clear(),
    beforeTool(call, session) {
      const count = streaksOf(session).get(keyOf(call))?.count ?? 0;
      // Any other call may be waiting for something, if the model can do that.
      const isPointless = LOOKUPS.includes(call.name) || session.model.small;
      if (isPointless && !isOwnCall(call) && count >= REMIND_AT)
        throw new Error(`Not run. ${REMINDER}`);
      return undefined;
    },
    afterTool(call, message, session) {
      const streaks = streaksOf(session);
      const result = Bun.hash(textOf(message));
      const last = streaks.get(keyOf(call));
      const count = last?.result === result ? last.count + 1 : 1;
      if (!LOOKUPS.includes(call.name)) streaks.clear();
      // The loop itself stops a call that keeps failing.
      if (isOwnCall(call) || message.isError) return undefined;
      streaks.set(keyOf(call), { result, count });
      return count % REMIND_AT === 0 ? `[${REMINDER}]` : undefined;
    },
  };
}
