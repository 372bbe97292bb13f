import type { Session } from '../../agent/session.ts';
import { terminalOf } from '../../agent/terminal.ts';
import { printable } from '../../platform/clip.ts';
import { writeClipboard } from '../../platform/clipboard.ts';
import { textOf } from '../../protocol/message.ts';

/** Copies the last answer as Markdown, or with `code` its last code block. */
export async function copyAnswer(
  what: string,
  session: Session,
): Promise<string> {
  if (what && what.toLowerCase() !== 'code')
    throw new Error('Use /copy or /copy code.');
  const answer = session.log.messages
    .filter(({ role }) => role === 'assistant')
    .map(textOf)
    .findLast((text) => text.trim());
  if (!answer) throw new Error('There is no answer to copy yet.');
  // An escape code could make a shell run the text as it is pasted.
  const text = printable(what ? lastCodeBlock(answer) : answer);
  const where = { env: session.setup.host.commandEnv, cwd: session.cwd };
  if (await writeClipboard(text, where)) return 'Copied.';
  const { terminal } = terminalOf(session);
  if (!terminal) throw new Error('There is no clipboard here. Use /export.');
  terminal.copy(text);
  return 'Sent to the terminal, which copies it if it lets programs do so.';
}

function lastCodeBlock(markdown: string): string {
  let last: string | undefined;
  Bun.markdown.render(markdown, { code: (code) => (last = code) });
  if (last === undefined) throw new Error('The last answer has no code block.');
  return last.replace(/\n$/, '');
}
