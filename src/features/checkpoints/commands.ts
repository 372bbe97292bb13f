import type { Session } from '../../agent/session.ts';
import type { CommandResult } from '../../agent/slash.ts';
import { printable } from '../../platform/clip.ts';
import { UsageError } from '../../platform/errors.ts';
import { textOf } from '../../protocol/message.ts';
import { HAS_CHECKPOINTS, turnMark } from './marks.ts';
import { leaveNotice } from './notices.ts';
import { describe, namesOf, titleOf } from './report.ts';
import { settle } from './settle.ts';
import type { Store, TurnRecord } from './store.ts';
import { type Decision, lastTurn, netChanges, undoTurns } from './undo.ts';

interface TurnStart {
  index: number;
  prompt: string;
}

export async function undo(
  store: Store,
  session: Session,
): Promise<CommandResult> {
  const report = await undoTurns(store, lastTurn(store), (paths) =>
    askToOverwrite(session, paths),
  );
  leaveNotice(store, session.id, [...report.restored, ...report.removed]);
  session.log.setState(HAS_CHECKPOINTS, true);
  if (!report.ok) throw new Error(describe(report));
  return { text: describe(report) };
}

export async function rewind(
  store: Store,
  session: Session,
  args: string,
): Promise<CommandResult> {
  const starts = turnStarts(session);
  if (starts.length === 0) return { text: 'Nothing to rewind.' };
  const count = args || (await pickTurn(session, starts));
  if (count === 'cancel') return { text: 'Nothing was rewound.' };
  const start = /^\d+$/.test(count) ? starts[Number(count) - 1] : undefined;
  if (!start)
    throw new UsageError(
      `/rewind takes a number of turns, from 1 to ${starts.length}.`,
    );

  const turns = turnsOf(store, session).filter(
    ({ index }) => index >= start.index,
  );
  const report = await undoTurns(store, turns, (paths) =>
    askToOverwrite(session, paths),
  );
  session.log.append({ type: 'rewind', keep: start.index });
  const files = turns.length > 0 ? `${describe(report)}\n` : '';
  return {
    session,
    text: `${files}Went back to before this prompt:\n${printable(start.prompt)}`,
  };
}

export async function diff(
  store: Store,
  session: Session,
): Promise<CommandResult> {
  const { diffViews } = await import('./diff.ts');
  const views = await diffViews(store, netChanges(turnsOf(store, session)));
  return views.length > 0
    ? { views }
    : { text: 'This session has changed no files.' };
}

function turnsOf(store: Store, session: Session): TurnRecord[] {
  return store
    .turns()
    .filter((turn) => turn.session === session.id)
    .map((turn) => settle(store, turn));
}

/** Newest first. */
function turnStarts({ log }: Session): TurnStart[] {
  return log.messages
    .flatMap((message, index) =>
      log.state(turnMark(index)) ? [{ index, prompt: textOf(message) }] : [],
    )
    .reverse();
}

async function pickTurn(
  session: Session,
  starts: TurnStart[],
): Promise<string> {
  const answer = await session.requests.ask({
    title: 'Go back to before which prompt?',
    choices: [
      ...starts.map(({ prompt }, at) => ({
        id: String(at + 1),
        label: titleOf(prompt),
      })),
      { id: 'cancel', label: 'Cancel' },
    ],
  });
  if (answer !== 'unanswered') return answer.choice;
  return session.requests.attended ? 'cancel' : '';
}

async function askToOverwrite(
  session: Session,
  paths: string[],
): Promise<Decision> {
  const answer = await session.requests.ask({
    title: 'These files have changed since. Restore them anyway?',
    detail: namesOf(paths),
    choices: [
      { id: 'keep', label: 'No, keep them as they are' },
      { id: 'overwrite', label: 'Yes, and save a copy of them' },
    ],
  });
  return answer === 'unanswered' ? 'later' : (answer.choice as Decision);
}
