import type { Extension } from '../../agent/extension.ts';
import type { Session } from '../../agent/session.ts';
import type { SlashCommand } from '../../agent/slash.ts';
import { isFolder } from '../../platform/find-file.ts';
import { realPath, resolvePath, unquote } from '../../platform/paths.ts';
import { flagFor } from '../../platform/sandbox/openings.ts';
import { MODES, type Mode } from '../../services/permission/modes.ts';
import { isInProject } from '../../services/permission/places.ts';
import { MASKED, REDACTED } from '../../services/secrets/redact.ts';

const PLAN_NOTE =
  '[Plan mode: read and think, but change nothing. Answer with a plan.]';
const READ_NOTE = '[You may read, but change nothing.]';
const WORK_NOTE = '[Plan mode has ended: you may change things now.]';

/** Tells the user and the model what permissions and hidden keys mean. */
export const safety: Extension = {
  name: 'safety',
  commands: [permissionsCommand(), addDirCommand()],
  async onPrompt(prompt, { log, permissions, parent, requests }) {
    const told = log.state<boolean | 'reading'>('planning') ?? false;
    const planning = permissions.mode === 'plan';
    if (!planning && !told) return undefined;
    const { wantsPlan } = await import('../../services/intent/plan.ts');
    // A child is asked for its answer, as is a model that is to review or explain.
    const plans = !parent && wantsPlan(prompt, requests.attended);
    const now = planning && (plans || 'reading');
    if (now === told) return undefined;
    log.setState('planning', now);
    return now ? planNote(now) : WORK_NOTE;
  },
  brief: foldersNote,
  beforeTool({ name, input }) {
    // Saving the stand-in for a key would lose the key.
    if (!/Write|Edit|^Bash(Input)?$/.test(name)) return undefined;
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
  beforeCompaction({ permissions, log }) {
    const { mode, places } = permissions;
    const notes = [
      mode === 'plan' && planNote(log.state('planning')),
      places.added.length > 0 && listFolders(places.added),
    ];
    return notes.filter(Boolean).join('\n') || undefined;
  },
  onTurnEnd: ({ permissions }) => permissions.endTurn(),
};

function planNote(state: unknown): string {
  return state === 'reading' ? READ_NOTE : PLAN_NOTE;
}

function permissionsCommand(): SlashCommand {
  return {
    name: 'permissions',
    usage: `[${MODES.join('|')}]`,
    description: 'show the mode and the rules, or change the mode',
    chinese: '显示权限模式和规则，或切换模式',
    anytime: true,
    run(args, { permissions }) {
      if (args) {
        permissions.mode = modeNamed(args);
        permissions.granted.sandboxedCommands = false;
      }
      const lists = Object.entries(permissions.book.rules).map(
        ([list, rules]) =>
          `${list}: ${rules.map(({ text }) => text).join(', ') || '(none)'}`,
      );
      const { openings, sandboxedCommands } = permissions.granted;
      return [
        `mode: ${permissions.mode}${sandboxedCommands ? ', but sandboxed commands run unasked' : ''}`,
        ...lists,
        `openings: ${openings.map(flagFor).join(' ') || '(none)'}`,
      ].join('\n');
    },
  };
}

function addDirCommand(): SlashCommand {
  return {
    name: 'add-dir',
    usage: 'FOLDER',
    description: 'work in one more folder for this session',
    chinese: '为本次会话再添加一个项目目录',
    run(args, { cwd, permissions }) {
      const { places } = permissions;
      if (!args) return [cwd, ...places.added].join('\n');
      const value = realPath(resolvePath(unquote(args), cwd, places.home));
      if (!isFolder(value)) throw new Error(`${value} is not a folder.`);
      if (isInProject(value, places))
        return `${value} is in the project already.`;
      permissions.open({ type: 'project', value });
      return `Added ${value}.`;
    },
  };
}

/** Tells the model of the added folders, whenever they have changed. */
function foldersNote({ log, permissions }: Session): string | undefined {
  const added = permissions.places.added.join(', ');
  if (added === (log.state('addedFolders') ?? '')) return undefined;
  log.setState('addedFolders', added);
  return listFolders(permissions.places.added);
}

function listFolders(added: readonly string[]): string {
  return `[Project folders beside the working one: ${added.join(', ') || 'none'}]`;
}

function modeNamed(name: string): Mode {
  const mode = MODES.find((one) => one === name.toLowerCase());
  if (mode) return mode;
  throw new Error(`The modes are: ${MODES.join(', ')}.`);
}
