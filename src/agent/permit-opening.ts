import { flagFor } from '../platform/sandbox/openings.ts';
import type { Access } from '../protocol/access.ts';
import { allow, from } from '../services/permission/verdict.ts';
import { REFUSE, titleOf, warnUnlessSaved } from './approval.ts';
import { announceDecision } from './decision.ts';
import type { PreparedCall } from './prepare.ts';

/**
 * Offers to open the sandbox for a running command, and rejects if it stays shut.
 * The call itself was allowed, so this is not listed among the turn's denials.
 */
export async function permitOpening(
  prepared: PreparedCall,
  access: Extract<Access, { kind: 'open' }>,
): Promise<void> {
  const { session, signal, callId } = prepared.context;
  const { name: tool, input } = prepared.call;
  const { permissions, requests } = session;
  const { opening } = access;
  const verdict = await permissions.judge('', [access]);
  const asks = verdict.decision === 'ask' && requests.attended;
  const question = {
    title: titleOf(prepared),
    detail: `It stays in the sandbox. Needs approval: ${verdict.reason}.`,
    choices: [
      { id: 'once', label: 'Yes, for this session' },
      { id: 'always', label: 'Yes, from now on', detail: opening.value },
      REFUSE,
    ],
    callId,
    call: { tool, input, sandboxed: true, opening },
  };
  const answer = asks ? await requests.ask(question, signal) : 'unanswered';
  const isApproved = answer !== 'unanswered' && answer.choice !== 'no';
  const final = isApproved ? allow({ sandboxed: true }) : verdict;
  await announceDecision(
    session,
    { tool, input, accesses: [access] },
    asks ? from('user', final) : final,
  );
  if (isApproved) {
    if (answer.choice !== 'always') return permissions.open(opening);
    return warnUnlessSaved(permissions.openFromNowOn(opening), session);
  }
  if (verdict.decision === 'deny')
    throw new Error(`It cannot be opened: ${verdict.reason}.`);
  if (asks) {
    const said = answer !== 'unanswered' && answer.text?.trim();
    throw new Error(
      said
        ? `The user refused, and said: ${said}`
        : 'The user did not allow it.',
    );
  }
  const flag = flagFor(opening);
  session.notify(
    'warning',
    `The sandbox stopped a command: ${verdict.reason}. To permit it: ${flag}`,
  );
  throw new Error(`The user can allow it with ${flag}.`);
}
