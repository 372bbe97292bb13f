import type { Session } from '../../agent/session.ts';
import type { CommandResult, Sender } from '../../agent/slash.ts';
import { printable } from '../../platform/clip.ts';
import { UsageError } from '../../platform/errors.ts';
import { textOf } from '../../protocol/message.ts';
import { turnMark } from './marks.ts';
import {
  type Action,
  auditEventOf,
  describe,
  namesOf,
  preview,
  titleOf,
  type UndoReport,
} from './report.ts';
import type { Store, TurnRecord } from './store.ts';
import { closeIfKilled } from './turn-end.ts';
import {
  type Decide,
  type Decision,
  lastTurn,
  netChanges,
  redo as redoLast,
  undoTurns,
} from './undo.ts';

interface TurnStart {
  index: number;
  prompt: string;
}

export async function undo(
  store: Store,
  session: Session,
  _args: string,
  sender?: Sender,
): Promise<CommandResult> {
  const turns = await lastTurn(store, session.id);
  if (turns.length === 0 && !store.turns().next().done) {
    return {
      text: 'This session has nothing to undo. "minicode undo" takes back the last turn of any session.',
    };
  }
  const report = await undoTurns(
    store,
    turns,
    confirm(session, 'undo', sender),
  );
  return turns.length > 0 && report.turns.length === 0
    ? { text: 'Nothing was changed.' }
    : reported(session, report, 'undo');
}

export async function redo(
  store: Store,
  session: Session,
  _args: string,
  sender?: Sender,
): Promise<CommandResult> {
  let isAsked = false;
  const decide: Decide = (...args) => {
    isAsked = true;
    return confirm(session, 'redo', sender)(...args);
  };
  const report = await redoLast(store, decide, { session: session.id });
  return isAsked && report.turns.length === 0
    ? { text: 'Nothing was changed.' }
    : reported(session, report, 'redo');
}

async function audit(
  session: Session,
  report: UndoReport,
  action: Action,
): Promise<void> {
  if (report.turns.length === 0) return;
  for (const extension of session.setup.extensions)
    await extension.onUndo?.(auditEventOf(report, action), session);
}

async function reported(
  session: Session,
  report: UndoReport,
  action: Action,
): Promise<CommandResult> {
  await audit(session, report, action);
  if (!report.ok) throw new Error(describe(report, action));
  return { text: describe(report, action) };
}

export async function rewind(
  store: Store,
  session: Session,
  args: string,
  sender?: Sender,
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

  const turns = (await turnsOf(store, session)).filter(
    ({ index }) => index >= start.index,
  );
  const report = await undoTurns(
    store,
    turns,
    confirm(session, 'undo', sender),
  );
  if (report.turns.length < turns.length)
    return { text: 'Nothing was rewound.' };
  await audit(session, report, 'undo');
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
  const views = await diffViews(
    store,
    netChanges(await turnsOf(store, session)),
  );
  return views.length > 0
    ? { views }
    : { text: 'This session has changed no files.' };
}

async function turnsOf(store: Store, session: Session): Promise<TurnRecord[]> {
  const turns: TurnRecord[] = [];
  for (const turn of store.turns())
    if (turn.session === session.id || isInherited(turn, session))
      turns.push(await closeIfKilled(store, turn));
  return turns;
}

/** Whether the turn ran before `session` was forked, and so is in its conversation too. */
function isInherited(turn: TurnRecord, { log }: Session): boolean {
  const message = log.messages[turn.index];
  return (
    message !== undefined &&
    log.state(turnMark(turn.index)) === turn.session &&
    titleOf(textOf(message)) === turn.prompt
  );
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

/** Shows a person what will change. With nobody there, conflicts wait. */
function confirm(
  { requests }: Session,
  action: Action,
  sender?: Sender,
): Decide {
  return async (plan, what) => {
    if (!requests.attended) return 'later';
    const prompt = what.turns.at(-1)?.prompt || '…';
    const detail = preview(plan, what);
    if (!sender?.isProgram) {
      const answer = await requests.ask({
        title: action === 'undo' ? `Undo "${prompt}"?` : `Redo "${prompt}"?`,
        detail,
        choices: [
          { id: 'yes', label: 'Yes' },
          { id: 'cancel', label: 'Cancel' },
        ],
      });
      if (answer === 'unanswered' || answer.choice !== 'yes') return 'cancel';
    }
    if (plan.conflicts.length === 0) return 'later';
    const answer = await requests.ask({
      title: 'These files have changed since. Restore them anyway?',
      detail: namesOf(plan.conflicts),
      choices: [
        { id: 'keep', label: 'No, keep them as they are' },
        { id: 'overwrite', label: 'Yes, and save a copy of them' },
      ],
    });
    return answer === 'unanswered' ? 'later' : (answer.choice as Decision);
  };
}
