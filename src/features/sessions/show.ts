import { join } from 'node:path';
import type { Session } from '../../agent/session.ts';
import type { CommandResult } from '../../agent/slash.ts';
import { oneLine } from '../../platform/clip.ts';
import { decodeText } from '../../platform/text.ts';
import { type CallItem, itemsOf } from '../../protocol/transcript.ts';

/**
 * The line that stands for the middle of a long result. Only the file's name is
 * taken from it: the data folder may have moved, and output that imitates the
 * line must not lead anywhere else.
 */
const POINTER =
  /^\[(?:… cut from|The middle of) \d+ .*[\\/]([\w-]+\.(?:txt|log))\]$/m;

export async function showCall(
  session: Session,
  which: string,
): Promise<CommandResult> {
  const calls = itemsOf(session.log.history()).filter(
    (item) => item.kind === 'call',
  );
  const call = findCall(calls, which);
  const heading = oneLine(`#${call.number} ${call.name} ${call.title}`);
  const output = await wholeOutput(session, call.output);
  return {
    text: `${heading}\n${output || '(no result)'}`,
    views: call.view?.kind === 'diff' ? [call.view] : [],
  };
}

function findCall(calls: readonly CallItem[], which: string): CallItem {
  if (calls.length === 0) throw new Error('This session has no tool calls.');
  const exact = which
    ? calls.find(
        ({ id, number }) =>
          id === which || number === Number(which.replace(/^#/, '')),
      )
    : calls.at(-1);
  if (exact) return exact;
  const [first, ...others] = calls.filter(({ id }) => id.startsWith(which));
  if (first && others.length === 0) return first;
  const problem = first ? 'Several calls match' : 'No call matches';
  throw new Error(
    `${problem} "${which}". Give a call's id, or a number from 1 to ${calls.length}.`,
  );
}

async function wholeOutput(session: Session, output: string): Promise<string> {
  // A command's output can be cut twice: by the shell tool, then to fit the window.
  return readBack(session, await readBack(session, output));
}

async function readBack(session: Session, output: string): Promise<string> {
  const [pointer, name] = POINTER.exec(output) ?? [];
  if (!pointer || !name) return output;
  const file = Bun.file(join(session.outputDir, name));
  if (!(await file.exists()))
    return output.replace(
      pointer,
      '[The middle is left out, and its file is gone.]',
    );
  const { text } = await decodeText(await file.bytes());
  return session.setup.redact(text);
}
