import { IDENTITY, type SessionIdentity } from '../../protocol/identity.ts';
import type { Config } from '../../services/config/index.ts';
import type { Mode } from '../../services/permission/modes.ts';
import { isAbout, parseRule } from '../../services/permission/rule.ts';
import type { SessionLog } from '../../services/store/log.ts';
import type { Bots } from '../bots.ts';
import { serverOfReply } from './servers.ts';

/**
 * Nothing for a new session. One that was stored before identities were has its
 * bot in the bots' records, or else `usualBot`, and its server in its replies.
 */
export function storedIdentity(
  id: string,
  log: SessionLog,
  { config, bots }: { config: Config; bots: Bots },
  usualBot?: string,
): SessionIdentity | undefined {
  const identity = log.state<SessionIdentity>(IDENTITY);
  if (identity || log.messages.length === 0) return identity;
  const bot = bots.session(id)?.bot ?? usualBot;
  const reply = log.messages.findLast((one) => one.role === 'assistant');
  return {
    bot,
    mode: config.get((all) => all.permissions?.mode),
    server:
      reply?.origin &&
      serverOfReply(config, reply.origin, bot ? bots.get(bot) : undefined),
  };
}

/** The stored mode, unless the policy has come to forbid it. */
function allowedMode(
  { policy }: Config,
  stored: string | undefined,
): Mode | undefined {
  return policy.modes.find((mode) => mode === stored);
}

/** The tools that both lists allow. An absent list allows all. */
export function commonTools(
  a: readonly string[] | undefined,
  b: readonly string[] | undefined,
): readonly string[] | undefined {
  if (!a || !b) return a ?? b;
  const within = (picks: readonly string[]) => (name: string) =>
    picks.some((pick) => isAbout(parseRule(pick), name));
  return [...new Set([...a.filter(within(b)), ...b.filter(within(a))])];
}

/** The mode that a session opens in. Absent, it is the front end's usual one. */
export function startingMode(
  config: Config,
  { keepsIdentity, atTerminal, inherit }: Opener,
  stored: SessionIdentity | undefined,
): Mode | undefined {
  const kept = allowedMode(config, stored?.mode);
  // In a terminal, opening an old session must not bring full access back.
  const mayBeFull = keepsIdentity && (!atTerminal || inherit?.mode === 'full');
  const own = kept === 'full' && !mayBeFull ? undefined : kept;
  if (stored && keepsIdentity && own === kept) return own;
  const flags = config.layers.find(({ kind }) => kind === 'flags');
  const flagged = flags?.settings.permissions?.mode;
  return flagged ?? own ?? config.get((all) => all.permissions?.mode);
}

interface Opener {
  keepsIdentity?: boolean;
  atTerminal?: boolean;
  /** The identity of the session that the command was typed in. */
  inherit?: SessionIdentity;
}
