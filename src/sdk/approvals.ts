import type { Extension } from '../agent/extension.ts';
import type { Session } from '../agent/session.ts';
import type { Eventually } from '../agent/tool.ts';
import { messageOf } from '../platform/errors.ts';
import type { Opening } from '../protocol/access.ts';
import type { JsonObject } from '../protocol/message.ts';
import type { Answer, Request } from '../protocol/request.ts';
import { viewText } from '../protocol/view.ts';

export interface Approval {
  tool: string;
  input: JsonObject;
  /** The call in one line. */
  title: string;
  /** What a person would be shown: a diff, a command or the arguments. */
  preview: string;
  /** For a command: whether `true` runs it in the sandbox. */
  sandboxed?: boolean;
  /** A sandboxed command is running, and needs this. `true` opens it for the session. */
  opening?: Opening;
}

/** `true` lets the call run. `'unsandboxed'` does too, and takes a command out of the sandbox. */
export type Approve = (
  approval: Approval,
) => Eventually<boolean | 'unsandboxed'>;

/** Puts the program's callback in the place of the person. */
export function createApprovals(approve: Approve): Extension {
  async function decide(request: Request, session: Session): Promise<Answer> {
    const { call, choices, title, view } = request;
    // Other requests are questions, which a yes or no does not answer.
    if (!call) return 'unanswered';
    try {
      const preview = view ? viewText(view) : '';
      const said = await approve({
        ...call,
        title,
        preview,
      });
      if (said !== true && said !== 'unsandboxed') return { choice: 'no' };
      const outside =
        said === 'unsandboxed' && choices.find(({ id }) => id === 'outside');
      return { choice: (outside || choices[0])?.id ?? 'no' };
    } catch (error) {
      session.notify('warning', `approve failed: ${messageOf(error)}`);
      return 'unanswered';
    }
  }

  return {
    name: 'approvals',
    onTurnStart(session) {
      const stop = session.subscribe(async (event) => {
        if (event.type === 'turn_end') stop();
        if (event.type !== 'request') return;
        const { request } = event;
        session.requests.answer(request.id, await decide(request, session));
      });
    },
  };
}
