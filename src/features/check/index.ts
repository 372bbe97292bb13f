/**
 * Decides whether a turn's work is done, by facts rather than the model's word.
 *
 * - check.ts runs the check, and takes back an attempt that goes in circles.
 * - commands.ts infers a check; edits.ts keeps what a take-back needs.
 * - claims.ts catches a reply that only describes its change.
 * - tampering.ts notices a check that passes because its test was changed.
 */
import type { Extension } from '../../agent/extension.ts';
import { isOwnCall } from '../../agent/pipeline.ts';
import type { Session } from '../../agent/session.ts';
import type { Turn } from '../../agent/turn.ts';
import type { Access } from '../../protocol/access.ts';
import { describeOutcome } from '../../protocol/report.ts';
import type { Settings } from '../../services/config/schema.ts';
import type { Intent } from '../../services/intent/index.ts';
import type { Check } from './check.ts';
import type { Claims } from './claims.ts';

/** Without a file's name or a code block, a reply can only claim a fix. */
const MAY_NAME_CHANGE = /\.[A-Za-z]|file\b|```|~~~/;

export function createCheckExtension(setting: Settings['check']): Extension {
  const checks = new WeakMap<Turn, Check>();
  const intents = new WeakMap<Turn, Intent>();
  const claims = new WeakMap<Turn, Claims>();
  const checkOf = ({ root: { turn } }: Session): Check | undefined =>
    turn && checks.get(turn);

  return {
    name: 'check',
    async brief(session) {
      const { turn, parent } = session;
      if (!turn || parent) return undefined;
      const { intentOf } = await import('../../services/intent/index.ts');
      const intent = intentOf(turn.typed.join('\n'));
      intents.set(turn, intent);
      if (!checks.has(turn) && (setting ?? intent.fix)) {
        const { Check } = await import('./check.ts');
        checks.set(turn, new Check(session, turn, setting || undefined));
      }
      await checks.get(turn)?.runFirst();
      return undefined;
    },
    async beforeChange(changes, session) {
      const check = checkOf(session);
      check?.expire();
      for (const path of writtenBy(changes)) await check?.edits.before(path);
    },
    async afterChange(changes, session) {
      for (const path of writtenBy(changes))
        await checkOf(session)?.edits.after(path);
    },
    afterTool(call, result, session) {
      if (!session.parent && !isOwnCall(call))
        checkOf(session)?.observe(call, result);
      return undefined;
    },
    afterStep: (session) => checkOf(session)?.afterStep(),
    async beforeStop(session) {
      const { turn } = session;
      const failing = await checkOf(session)?.judge();
      if (failing || !turn) return failing;
      const words = [turn.result.text, ...turn.typed];
      if (
        !intents.get(turn)?.fix &&
        !words.some((one) => MAY_NAME_CHANGE.test(one))
      )
        return undefined;
      const { Claims } = await import('./claims.ts');
      return claims.getOrInsert(turn, new Claims(session, turn)).judge();
    },
    retry: (failure, session) => checkOf(session)?.retry(failure),
    async onTurnEnd(session) {
      await checkOf(session)?.finish();
      const { turn } = session;
      if (!turn) return;
      const { changedFiles, check, replies } = turn.result;
      // After a plain answer, nobody wonders what was changed.
      const isPlain = replies <= 1 && !intents.get(turn)?.change;
      if (changedFiles.length > 0 || check || !isPlain)
        session.notify('info', describeOutcome(turn.result));
    },
  };
}

function writtenBy(changes: readonly Access[]): string[] {
  return changes.flatMap((one) => (one.kind === 'write' ? one.path : []));
}
