import type { Extension } from '../../agent/extension.ts';
import type { Session } from '../../agent/session.ts';
import type { SlashCommand } from '../../agent/slash.ts';
import { MODES, type Mode } from '../../services/permission/modes.ts';
import { MASKED, REDACTED } from '../../services/secrets/redact.ts';

const PLAN_NOTE =
  '[Plan mode: read and think, but change nothing. Answer with a plan.]';
const WORK_NOTE = '[Plan mode has ended: you may change things now.]';

/** Tells the user and the model what permissions and hidden keys mean. */
export const safety: Extension = {
  name: 'safety',
  commands: [permissionsCommand()],
  onPrompt(_prompt, { log, permissions, parent }) {
    const planning = permissions.mode === 'plan';
    if (planning === (log.state('planning') ?? false)) return undefined;
    log.setState('planning', planning);
    return planning ? planNote(parent) : WORK_NOTE;
  },
  beforeTool({ name, input }) {
    // Saving the stand-in for a key would lose the key.
    if (!/Write|Edit|^Bash$/.test(name)) return undefined;
    const text = JSON.stringify(input);
    // An edit puts the hidden values back itself.
    const refused = /^(Multi)?Edit$/.test(name)
      ? [REDACTED]
      : [REDACTED, MASKED];
    const standIn = refused.find((one) => text.includes(one));
    if (!standIn) return undefined;
    return {
      deny: `${standIn} stands for a key that you cannot see. Leave it out: use Edit, on other text.`,
    };
  },
  beforeCompaction: ({ permissions, parent }) =>
    permissions.mode === 'plan' ? planNote(parent) : undefined,
  onTurnEnd: ({ permissions }) => permissions.endTurn(),
};

/** A child that may only read is asked for its answer, not for a plan. */
function planNote(parent: Session | undefined): string {
  return parent ? '[You may read, but change nothing.]' : PLAN_NOTE;
}

function permissionsCommand(): SlashCommand {
  return {
    name: 'permissions',
    usage: `[${MODES.join('|')}]`,
    description: 'show the mode and the rules, or change the mode',
    chinese: '显示权限模式和规则，或切换模式',
    anytime: true,
    run(args, { permissions }) {
      if (args) permissions.mode = modeNamed(args);
      const lists = Object.entries(permissions.book.rules).map(
        ([list, rules]) =>
          `${list}: ${rules.map(({ text }) => text).join(', ') || '(none)'}`,
      );
      return [`mode: ${permissions.mode}`, ...lists].join('\n');
    },
  };
}

function modeNamed(name: string): Mode {
  const mode = MODES.find((one) => one === name.toLowerCase());
  if (mode) return mode;
  throw new Error(`The modes are: ${MODES.join(', ')}.`);
}
