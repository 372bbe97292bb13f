import type {
  PermissionOption,
  RequestPermissionRequest,
} from '@agentclientprotocol/sdk';
import type { Choice, Request } from '../../protocol/request.ts';
import { describeCall, textContent, viewContent } from './content.ts';

/** Approvals, questions and pickers all take the protocol's one way to ask. */
export async function permissionRequest(
  { title, detail, view, choices, call, callId }: Request,
  cwd: string,
): Promise<Omit<RequestPermissionRequest, 'sessionId'>> {
  const own = callId && !callId.startsWith('child:');
  return {
    toolCall: {
      ...(call && describeCall(call.tool, call.input, cwd)),
      toolCallId: own ? callId : crypto.randomUUID(),
      title,
      status: 'pending',
      content: [
        ...(detail ? [textContent(detail)] : []),
        ...(view ? await viewContent(view, cwd, 'before') : []),
      ],
    },
    options: choices.flatMap((choice) =>
      optionOf(choice, call?.opening !== undefined),
    ),
  };
}

/** An editor can only pick, so a choice that needs words is left out. */
function optionOf(choice: Choice, isOpening: boolean): PermissionOption[] {
  const { id: optionId, label, detail, takesText } = choice;
  if (optionId === 'no')
    return [{ optionId, name: takesText ? 'No' : label, kind: 'reject_once' }];
  if (takesText) return [];
  const name = detail ? `${label}: ${detail}` : label;
  // An opening holds at least for the session.
  const lasts =
    isOpening || ['file', 'edits', 'session', 'always'].includes(optionId);
  return [{ optionId, name, kind: lasts ? 'allow_always' : 'allow_once' }];
}
