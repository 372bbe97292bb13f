import type { Share } from '../../agent/context.ts';
import type { Session } from '../../agent/session.ts';
import type { Message } from '../../protocol/message.ts';
import { estimateMessages } from '../../services/context/tokens.ts';

const BAR_CELLS = 20;
const BASIS = {
  measured: "measured by the server, plus an estimate of what's new",
  estimated: 'estimated',
  stale: "estimated: the server's count is stale since the compaction",
};
const SOURCE = {
  default: 'assumed, as the server does not say',
  server: 'as the server reports',
  correction: 'corrected after an overflow',
  configuration: 'as configured',
};
const KINDS: Record<Message['role'], string> = {
  user: 'your messages and summaries',
  assistant: 'replies',
  tool: 'tool results',
};

export async function compact(
  focus: string,
  session: Session,
): Promise<string> {
  const { context } = session;
  if (session.log.messages.length === 0) return 'There is nothing to compact.';
  const { error, text } = await session.perform(async (turn) => {
    await context.learnWindow(turn.signal);
    const shrank = await context.compact(turn, focus);
    turn.result.text = shrank
      ? `Compacted: the context is now about ${context.read().tokens} tokens.`
      : 'Left as it was: a summary would be no shorter.';
  });
  if (error) throw new Error(error);
  return text;
}

export async function describe(session: Session): Promise<string> {
  const { context, model } = session;
  await context.learnWindow(new AbortController().signal);
  const conversation = Object.entries(KINDS).map(([role, name]) => ({
    name,
    tokens: estimateMessages(
      context.messages().filter((one) => one.role === role),
    ),
  }));
  const shares = [...(await context.fixedShares()), ...conversation].filter(
    ({ tokens }) => tokens > 0,
  );
  const { tokens, basis } = context.read();
  const percent = Math.round((100 * tokens) / model.contextWindow);
  return [
    `${tokens} of ${model.contextWindow} tokens (${percent}%), ${BASIS[basis]}.`,
    `The window is ${SOURCE[model.windowSource ?? 'configuration']}. Estimated shares:`,
    ...shares.map((share) => row(share, tokens)),
  ].join('\n');
}

function row({ name, tokens }: Share, total: number): string {
  const cells = Math.min(BAR_CELLS, Math.ceil((BAR_CELLS * tokens) / total));
  return `${'█'.repeat(cells).padEnd(BAR_CELLS, '░')} ${String(tokens).padStart(7)}  ${name}`;
}
