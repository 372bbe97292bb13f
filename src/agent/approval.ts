/** Asks the user about one call, and records what they grant with their answer. */
import { head } from '../platform/clip.ts';
import { messageOf } from '../platform/errors.ts';
import type { Access } from '../protocol/access.ts';
import type { Answer, Choice } from '../protocol/request.ts';
import type { View } from '../protocol/view.ts';
import type { Verdict } from '../services/permission/verdict.ts';
import type { PreparedCall } from './prepare.ts';
import type { Session } from './session.ts';

export const REFUSE: Choice = {
  id: 'no',
  label: 'No, and tell the model why',
  takesText: true,
};

/** Where the approved call runs, or what the model is told. */
type Outcome = { sandboxed: boolean } | { refusal: string };

export async function askUser(
  prepared: PreparedCall,
  accesses: readonly Access[],
  verdict: Verdict,
): Promise<Outcome> {
  const { call, context } = prepared;
  const { session, signal, callId } = context;
  const { permissions } = session;
  const run = accesses.find((access) => access.kind === 'run');
  const { sandboxed = false, edit, rules } = verdict;
  const answer = await session.requests.ask(
    {
      title: titleOf(prepared),
      detail: detailOf(verdict, run !== undefined),
      view: await preview(prepared, accesses),
      choices: sandboxed
        ? sandboxChoices(verdict, session, !run?.typedInto)
        : choicesFor(verdict),
      callId,
      call: { tool: call.name, input: call.input, ...(run && { sandboxed }) },
    },
    signal,
  );
  if (answer === 'unanswered' || answer.choice === 'no')
    return { refusal: refusalFor(answer) };
  if (answer.choice === 'file' && edit) permissions.granted.files.add(edit);
  if (answer.choice === 'edits') permissions.granted.allEdits = true;
  if (answer.choice === 'session') permissions.granted.sandboxedCommands = true;
  if (answer.choice === 'always')
    await warnUnlessSaved(
      permissions.allowFromNowOn(rules, sandboxed),
      session,
    );
  return { sandboxed: sandboxed && answer.choice !== 'outside' };
}

export function titleOf({ call, title }: PreparedCall): string {
  return `${call.name} ${head(title.split('\n')[0] ?? '', 200)}`.trim();
}

export function warnUnlessSaved(
  saving: Promise<void>,
  session: Session,
): Promise<void> {
  return saving.catch((error) =>
    session.notify(
      'warning',
      `The rule holds for this session only: ${messageOf(error)}`,
    ),
  );
}

function refusalFor(answer: Answer): string {
  if (answer === 'unanswered') return 'Not run: the user did not approve it.';
  return answer.text?.trim()
    ? `The user refused this call, and said: ${answer.text}`
    : 'The user refused this call. Do not try it another way; ask what they want instead.';
}

function detailOf(
  { edit, reason, sandboxed }: Verdict,
  isCommand: boolean,
): string | undefined {
  if (edit) return undefined;
  if (!isCommand) return `Needs approval: ${reason}.`;
  return sandboxed
    ? `It will run in the sandbox. Needs approval: ${reason}.`
    : `It will run with your full rights. Needs approval: ${reason}.`;
}

async function preview(
  { tool, input, call, context }: PreparedCall,
  accesses: readonly Access[],
): Promise<View> {
  if (tool.preview) return tool.preview(input, context);
  const run = accesses.find((access) => access.kind === 'run');
  return run
    ? { kind: 'terminal', command: run.command, output: '' }
    : { kind: 'text', text: JSON.stringify(call.input, null, 2) };
}

function fromNowOn({ rules }: Verdict): Choice[] {
  return rules.length > 0
    ? [{ id: 'always', label: 'Yes, from now on', detail: rules.join(', ') }]
    : [];
}

function choicesFor(verdict: Verdict): Choice[] {
  const forEdits = [
    { id: 'file', label: 'Yes, this file for this turn' },
    { id: 'edits', label: 'Yes, all edits for this turn' },
  ];
  return [
    { id: 'once', label: 'Yes, once' },
    ...(verdict.edit ? forEdits : []),
    ...fromNowOn(verdict),
    REFUSE,
  ];
}

/** Leaving the sandbox comes last, where no habit picks it. */
function sandboxChoices(
  verdict: Verdict,
  { permissions }: Session,
  mayLeave: boolean,
): Choice[] {
  const forSession = {
    id: 'session',
    label: 'Yes, and sandboxed commands need no approval for this session',
  };
  const outside = {
    id: 'outside',
    label: 'Run it once outside the sandbox, with my full rights',
  };
  const isAsking =
    permissions.mode === 'ask' && !permissions.granted.sandboxedCommands;
  return [
    { id: 'once', label: 'Yes, once' },
    ...fromNowOn(verdict),
    ...(isAsking ? [forSession] : []),
    REFUSE,
    ...(mayLeave && !permissions.requiresSandbox ? [outside] : []),
  ];
}
