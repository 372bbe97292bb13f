import { type Extension, perSession } from '../../agent/extension.ts';
import { textOf } from '../../protocol/message.ts';

const REMIND_AT = 3;

/** A small model may repeat a call that worked instead of going on. */
export function remindOfRepeats(): Extension['afterTool'] {
  const streakOf = perSession(() => ({ key: 0n as number | bigint, count: 0 }));
  return (call, result, session) => {
    const streak = streakOf(session);
    const key = Bun.hash(
      JSON.stringify([call.name, call.input, textOf(result)]),
    );
    streak.count = key === streak.key ? streak.count + 1 : 1;
    streak.key = key;
    return streak.count === REMIND_AT
      ? '[The same call gave the same result before. Use it: take another step, or answer.]'
      : undefined;
  };
}
