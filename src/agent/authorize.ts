import { head } from '../platform/clip.ts';
import { isInside } from '../platform/paths.ts';
import { typedWord } from '../platform/quoting.ts';
import type { Access } from '../protocol/access.ts';
import {
  allow,
  ask,
  deny,
  from,
  strictest,
  type Verdict,
} from '../services/permission/verdict.ts';
import { askUser } from './approval.ts';
import { announceDecision } from './decision.ts';
import { permitOpening } from './permit-opening.ts';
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
  const final =
    answer && 'sandboxed' in answer
      ? allow({ writes: verdict.writes, ...answer })
      : verdict;
  await announceDecision(
    session,
    { tool, input, accesses },
    asks ? from('user', final) : final,
  );
  if (final.decision === 'allow') return final;

  if (options.optional && !asks)
    throw new Error(verdict.reason + permitAdvice(verdict.rules));
  const { reason, rules } = verdict;
  turn.result.denied.push({ tool, input, reason, rules });
  throw new Error(
    answer && 'refusal' in answer
      ? answer.refusal
      : refuse(prepared, verdict) + pathAdvice(accesses, session.cwd),
  );
}

async function verdictOn(
  prepared: PreparedCall,
  accesses: readonly Access[],
  { byUser, named }: AuthorizeOptions,
): Promise<Verdict> {
  const { permissions } = prepared.context.session;
  if (byUser)
    return permissions.underPolicy(accesses, allow({ source: 'user' }));
  const judged = await permissions.judge(
    prepared.call.name,
    accesses,
    prepared.call.input,
  );
  return withHookResults(
    named && judged.decision === 'ask'
      ? allow({ source: 'user', sandboxed: judged.sandboxed })
      : judged,
    prepared,
  );
}

/** Judges one more access of a running call. A host is asked about once. */
export async function permit(
  prepared: PreparedCall,
  access: Access,
  turn: Turn,
): Promise<void> {
  if (access.kind === 'open') return permitOpening(prepared, access);
  // A policy may allow one port of a host, and not another.
  const { permissions } = prepared.context.session;
  const same = prepared.permitted.find((one) => covers(one, access));
  const again = same?.kind === 'reach' && {
    ...access,
    isOwnServer: same.isOwnServer,
  };
  if (
    again &&
    (await permissions.judge(prepared.call.name, [again])).decision !== 'deny'
  )
    return;
  const title = access.kind === 'reach' ? access.url : prepared.title;
  await authorize({ ...prepared, title }, [access], turn);
  prepared.permitted.push(access);
}

/** A command's own server vouches for no other port of this computer. */
function covers(permitted: Access, access: Access): boolean {
  if (permitted.kind !== 'reach' || access.kind !== 'reach') return false;
  const part = permitted.isOwnServer ? 'host' : 'hostname';
  return URL.parse(permitted.url)?.[part] === URL.parse(access.url)?.[part];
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
    ? allow({
        writes: verdict.writes,
        sandboxed: verdict.sandboxed,
        source: 'hook',
      })
    : verdict;
}

function refuse(
  { call, title, context }: PreparedCall,
  { decision, reason: given, rules }: Verdict,
): string {
  // A hook's reason is often a whole sentence.
  const reason = given.replace(/(?<=\p{L})\.$/u, '');
  context.session.notify(
    'warning',
    `Refused ${call.name} ${head(title, 200)}: ${reason}${permitAdvice(rules) || '.'}`,
  );
  const unasked =
    decision === 'ask' ? ', and nobody is here to approve it' : '';
  return `Permission denied: ${reason}${unasked}. Do not try to get round this; go on without it, and tell the user what you needed.`;
}

function permitAdvice(rules: readonly string[]): string {
  const flags = rules.map((rule) => `--allow ${typedWord(rule)}`);
  return flags.length > 0 ? `. To permit it: ${flags.join(' ')}` : '';
}

/** Small models make up paths such as /home/user/x, and would give up here. */
function pathAdvice(accesses: readonly Access[], cwd: string): string {
  return accesses.some((one) => 'path' in one && !isInside(cwd, one.path))
    ? ' But if you meant a file in the project, call again with its relative path.'
    : '';
}
