import { head } from '../platform/clip.ts';
import { messageOf } from '../platform/errors.ts';
import { isInside } from '../platform/paths.ts';
import type { Access } from '../protocol/access.ts';
import type { Choice } from '../protocol/request.ts';
import type { View } from '../protocol/view.ts';
import {
  allow,
  ask,
  deny,
  from,
  strictest,
  type Verdict,
} from '../services/permission/verdict.ts';
import { announceDecision } from './decision.ts';
import type { PreparedCall } from './prepare.ts';
import type { Turn } from './turn.ts';

/** For calls that no model made. */
export interface AuthorizeOptions {
  /** The user gave the call, so it needs no permission. */
  byUser?: boolean;
  /** The user has named its file, which answers the mode's question. */
  named?: boolean;
  /** The work goes on without it, so a refusal is no denial to report. */
  optional?: boolean;
}

/** Asks the user if need be. Throws a message for the model on a refusal. */
export async function authorize(
  prepared: PreparedCall,
  accesses: readonly Access[],
  turn: Turn,
  options: AuthorizeOptions = {},
): Promise<Verdict> {
  const { session } = prepared.context;
  const { name: tool, input } = prepared.call;
  const verdict = await verdictOn(prepared, accesses, options);
  const asks = verdict.decision === 'ask' && session.requests.attended;
  const answer = asks ? await askUser(prepared, accesses, verdict) : undefined;
  const isApproved = asks && !answer;
  const final = isApproved ? allow({ writes: verdict.writes }) : verdict;
  await announceDecision(
    session,
    { tool, input, accesses },
    asks ? from('user', final) : final,
  );
  if (final.decision === 'allow') return final;

  if (options.optional && !asks) throw new Error(verdict.reason);
  const { reason, rules } = verdict;
  turn.result.denied.push({ tool, input, reason, rules });
  throw new Error(
    answer ?? refuse(prepared, verdict) + pathAdvice(accesses, session.cwd),
  );
}

async function verdictOn(
  prepared: PreparedCall,
  accesses: readonly Access[],
  { byUser, named }: AuthorizeOptions,
): Promise<Verdict> {
  const approved = allow({ source: 'user' });
  if (byUser) return approved;
  const judged = await prepared.context.session.permissions.judge(
    prepared.call.name,
    accesses,
    prepared.call.input,
  );
  return withHookResults(
    named && judged.decision === 'ask' ? approved : judged,
    prepared,
  );
}

/** Judges one more access of a running call. A host is asked about once. */
export async function permit(
  prepared: PreparedCall,
  access: Access,
  turn: Turn,
): Promise<void> {
  const host = hostOf(access);
  if (host && prepared.permitted.some((one) => hostOf(one) === host)) return;
  const title = access.kind === 'reach' ? access.url : prepared.title;
  await authorize({ ...prepared, title }, [access], turn);
  prepared.permitted.push(access);
}

function hostOf(access: Access): string | undefined {
  return access.kind === 'reach' ? URL.parse(access.url)?.hostname : undefined;
}

/** A hook can be stricter than any rule, and more lenient only than the mode. */
function withHookResults(
  verdict: Verdict,
  { hookResults }: PreparedCall,
): Verdict {
  const objections = hookResults.flatMap((said) =>
    said.deny ? deny(said.deny) : said.ask ? ask(said.ask) : [],
  );
  if (objections.length > 0)
    return strictest([...objections.map((one) => from('hook', one)), verdict]);
  const liftable = verdict.decision === 'ask' && verdict.rules.length > 0;
  return liftable && hookResults.some((said) => said.allow)
    ? allow({ writes: verdict.writes, source: 'hook' })
    : verdict;
}

function refuse(
  { call, title, context }: PreparedCall,
  { decision, reason: given, rules }: Verdict,
): string {
  // A hook's reason is often a whole sentence.
  const reason = given.replace(/(?<=\p{L})\.$/u, '');
  const flags = rules.map(
    (rule) => `--allow '${rule.replaceAll("'", "'\\''")}'`,
  );
  const cure = flags.length > 0 ? ` To permit it: ${flags.join(' ')}` : '';
  context.session.notify(
    'warning',
    `Refused ${call.name} ${head(title, 200)}: ${reason}.${cure}`,
  );
  const unasked =
    decision === 'ask' ? ', and nobody is here to approve it' : '';
  return `Permission denied: ${reason}${unasked}. Do not try to get round this; go on without it, and tell the user what you needed.`;
}

/** Small models make up paths such as /home/user/x, and would give up here. */
function pathAdvice(accesses: readonly Access[], cwd: string): string {
  return accesses.some((one) => 'path' in one && !isInside(cwd, one.path))
    ? ' But if you meant a file in the project, call again with its relative path.'
    : '';
}

/** Resolves to nothing if the user agrees. */
async function askUser(
  prepared: PreparedCall,
  accesses: readonly Access[],
  verdict: Verdict,
): Promise<string | undefined> {
  const { session, signal, callId } = prepared.context;
  const { permissions } = session;
  const answer = await session.requests.ask(
    {
      title:
        `${prepared.call.name} ${head(prepared.title.split('\n')[0] ?? '', 200)}`.trim(),
      detail: verdict.edit ? undefined : `Needs approval: ${verdict.reason}.`,
      view: await preview(prepared, accesses),
      choices: choicesFor(verdict),
      callId,
      call: { tool: prepared.call.name, input: prepared.call.input },
    },
    signal,
  );
  if (answer === 'unanswered') return 'Not run: the user did not approve it.';
  if (answer.choice === 'no') {
    return answer.text?.trim()
      ? `The user refused this call, and said: ${answer.text}`
      : 'The user refused this call. Do not try it another way; ask what they want instead.';
  }
  if (answer.choice === 'file' && verdict.edit)
    permissions.granted.files.add(verdict.edit);
  if (answer.choice === 'edits') permissions.granted.allEdits = true;
  if (answer.choice === 'always') {
    await permissions
      .allowFromNowOn(verdict.rules)
      .catch((error) =>
        session.notify(
          'warning',
          `The rule holds for this session only: ${messageOf(error)}`,
        ),
      );
  }
  return undefined;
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

function choicesFor({ edit, rules }: Verdict): Choice[] {
  const forEdits = [
    { id: 'file', label: 'Yes, this file for this turn' },
    { id: 'edits', label: 'Yes, all edits for this turn' },
  ];
  const always = {
    id: 'always',
    label: 'Yes, from now on',
    detail: rules.join(', '),
  };
  return [
    { id: 'once', label: 'Yes, once' },
    ...(edit ? forEdits : []),
    ...(rules.length > 0 ? [always] : []),
    { id: 'no', label: 'No, and tell the model why', takesText: true },
  ];
}
