/** The limits of `--deny` and `--agent`, which a session keeps when it is opened without them. */
import type { Extension } from '../../agent/extension.ts';
import type { SessionIdentity } from '../../protocol/identity.ts';
import type { Config } from '../../services/config/index.ts';

interface Opener {
  keepsIdentity?: boolean;
  /** What `--agent` names. */
  agent?: string;
}

export interface Limits {
  /** What the session stores. */
  own: Pick<SessionIdentity, 'deny' | 'agent'>;
  /** Enforces those that this process does not have already. */
  extensions: Extension[];
  /** The opening of the system prompt, if the stored agent gives it. */
  prompt?: string;
  /** Tells the user of limits that they did not ask for this time. */
  notices: string[];
}

export async function limitsOf(
  config: Config,
  opener: Opener,
  stored: SessionIdentity | undefined,
): Promise<Limits> {
  const flags = config.layers.find(({ kind }) => kind === 'flags');
  const { allow = [], deny = [] } = flags?.settings.permissions ?? {};
  // The flags of a server or an editor are no choice about a stored session.
  const isChoice = !(stored && opener.keepsIdentity);
  const kept = (stored?.deny ?? []).filter(
    (rule) => !(isChoice && allow.includes(rule)),
  );
  const rules = [...new Set([...kept, ...(isChoice ? deny : [])])];
  const agent = (isChoice ? opener.agent : undefined) ?? stored?.agent;
  const limits: Limits = {
    own: { deny: rules.length > 0 ? rules : undefined, agent },
    extensions: [],
    notices: [],
  };

  const unflagged = kept.filter((rule) => !deny.includes(rule));
  if (unflagged.length > 0) {
    limits.extensions.push({
      name: '--deny',
      onSessionStart: ({ permissions }) =>
        permissions.book.add('deny', unflagged),
    });
    limits.notices.push(
      `Still denied, as before: ${unflagged.join(', ')}. To lift a rule, resume on the command line and give it to --allow.`,
    );
  }
  if (agent && agent !== opener.agent) {
    const { resumeAsAgent } = await import(
      '../../features/subagents/main-agent.ts'
    );
    const { extension, prompt, notice } = await resumeAsAgent(agent, config);
    limits.extensions.push(extension);
    limits.notices.push(notice);
    limits.prompt = prompt;
  }
  return limits;
}
