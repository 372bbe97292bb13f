import { commandIn } from '../../agent/slash.ts';
import { type Submission, submit } from '../../agent/submit.ts';
import { messageOf } from '../../platform/errors.ts';
import type { Hub } from './hub.ts';
import type { OpenSession } from './open-session.ts';
import { HttpError } from './route.ts';

/** Takes a prompt or a slash command. A command that is sent while it still runs is not run again. */
export async function takeInput(
  hub: Hub,
  open: OpenSession,
  input: Submission,
): Promise<object> {
  const { text } = input;
  // A key may have been corrected, or a bot tightened, by hand.
  await hub.reload();
  await open.identity.refresh();
  const isCommand = await commandIn(open.session, text);
  if (!hub.sessions.includes(open))
    throw new HttpError(409, 'The session has just been closed.');
  if (!isCommand) return run(hub, open, input);
  const running =
    open.commands.get(text) ??
    run(hub, open, input)
      .catch((error) => {
        // An undo that did not fully succeed has still changed files, which every tab must learn.
        if (hub.sessions.includes(open))
          open.mark({
            type: 'command',
            command: text,
            text: messageOf(error),
            failed: true,
          });
        throw error;
      })
      .finally(() => {
        open.commands.delete(text);
        open.publishStatus();
      });
  open.commands.set(text, running);
  open.publishStatus();
  return running;
}

async function run(
  hub: Hub,
  open: OpenSession,
  input: Submission,
): Promise<object> {
  const { text, attached = [] } = input;
  const { session, identity } = open;
  let steering: string | undefined;
  const { command, turn } = await submit(session, input, {
    async afterCommand({ action, session: next, text: said, views }) {
      if (action)
        throw new Error('That command works only in the terminal UI.');
      identity.save();
      const shown = (next && hub.lookUp(next.id)) ?? open;
      if (next === session) open.reset();
      if (said || views?.length)
        shown.mark({ type: 'command', command: text, text: said, views });
      // `/new` archives the session that it leaves.
      if (open.status.archived) await hub.closeSession(session);
    },
    beforePrompt(prompt) {
      const { blocker } = identity;
      if (blocker) throw new HttpError(409, blocker.message);
      if (session.busy) steering = prompt;
    },
  }).catch((error) => {
    open.publishStatus();
    throw error instanceof HttpError
      ? error
      : new HttpError(400, messageOf(error));
  });
  if (turn && steering !== undefined)
    open.enqueue({ text: steering, attached }, turn);
  // A program expects the turn to end, and would wait for ever at the plan's approval.
  else if (turn && session.turn && !input.isProgram)
    session.turn.approvesPlan = session.permissions.mode === 'plan';
  if (!command) return {};
  return {
    outcome: {
      text: command.text,
      views: command.views,
      sessionId: command.session?.id,
      attachmentsUnused: (!turn && attached.length > 0) || undefined,
    },
  };
}
