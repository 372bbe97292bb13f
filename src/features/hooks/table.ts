import { messageOf } from '../../platform/errors.ts';
import { findSpelling, plainName } from '../../protocol/words.ts';
import type {
  HookEntry,
  HookSettings,
} from '../../services/config/hooks-schema.ts';
import { isRule, RULE_HELP } from '../../services/permission/rule.ts';

const EVENTS = [
  'PreToolUse',
  'PostToolUse',
  'PostToolUseFailure',
  'UserPromptSubmit',
  'Stop',
  'SessionStart',
  'SessionEnd',
  'PreCompact',
  'Notification',
] as const;
export type HookEvent = (typeof EVENTS)[number];

/** Keys that only describe a hook. Claude Code ignores `once` in settings too. */
const REMARK = /^(statusMessage|once|description|comment|name|id|[_$/].*)$/i;

/** The hooks of one settings file. */
export interface HookSource {
  settings: HookSettings;
  /** What `CLAUDE_PROJECT_DIR` is for them. */
  root: string;
}

export interface Hook {
  event: HookEvent;
  matcher?: RegExp;
  /** A permission rule that the tool call must match. */
  condition?: string;
  command: string;
  /** Present in the exec form, where `command` names a program. */
  args?: string[];
  shell?: 'bash' | 'powershell';
  /** Nothing waits for it, so it cannot block. */
  isAsync: boolean;
  blocksOnFailure: boolean;
  seconds: number;
  root: string;
}

/** The hooks that can run, and why each other one cannot. */
export function tabulate(sources: readonly HookSource[]): {
  hooks: Hook[];
  skipped: string[];
} {
  const hooks: Hook[] = [];
  const skipped = new Set<string>();
  for (const { settings, root } of sources) {
    for (const [name, groups] of Object.entries(settings)) {
      for (const { matcher, hooks: entries, ...others } of groups) {
        for (const entry of entries) {
          try {
            refuseUnknown(others);
            const hook = readHook(name, entry);
            hooks.push({ ...hook, matcher: compile(matcher), root });
          } catch (error) {
            skipped.add(`Skipped a ${name} hook: ${messageOf(error)}.`);
          }
        }
      }
    }
  }
  return { hooks, skipped: [...skipped] };
}

function readHook(name: string, entry: HookEntry): Omit<Hook, 'root'> {
  const {
    type = 'command',
    command,
    args,
    if: condition,
    async: isAsync = false,
    shell,
    onFailure,
    timeout,
    ...others
  } = entry;
  const event = findSpelling(EVENTS, name) as HookEvent | undefined;
  if (!event) throw new Error('minicode has no such event');
  if (plainName(type) !== 'command')
    throw new Error('only command hooks are supported');
  refuseUnknown(others);
  if (!command) throw new Error('it has no "command"');
  if (condition !== undefined && !isRule(condition))
    throw new Error(`"if": ${RULE_HELP}`);
  if (condition !== undefined && !event.includes('ToolUse'))
    throw new Error('"if" applies only to tool events');
  return {
    event,
    condition,
    command,
    args,
    // Neither can block, and nobody should wait for a chime.
    isAsync: isAsync || event === 'Notification' || event === 'SessionEnd',
    shell: oneOf('shell', shell, ['bash', 'powershell']),
    blocksOnFailure:
      oneOf('onFailure', onFailure, ['continue', 'block']) === 'block',
    seconds: timeout ?? (event === 'UserPromptSubmit' ? 30 : 600),
  };
}

/** Without a key that changes how it is run, a hook is some other program. */
function refuseUnknown(others: object): void {
  const key = Object.keys(others).find((one) => !REMARK.test(one));
  if (key !== undefined)
    throw new Error(`minicode does not know its key ${JSON.stringify(key)}`);
}

function oneOf<T extends string>(
  key: string,
  given: string | undefined,
  values: T[],
): T | undefined {
  if (given === undefined) return undefined;
  const value = findSpelling(values, given);
  if (value) return value as T;
  throw new Error(`"${key}" must be ${values.join(' or ')}`);
}

/** Plain names match whole; anything else is a regular expression. */
function compile(typed = ''): RegExp | undefined {
  // A Chinese keyboard gives a full-width bar, which would match no tool.
  const matcher = typed.normalize('NFKC');
  if (['', '*'].includes(matcher.trim())) return undefined;
  if (!/^[\w\s|,-]+$/.test(matcher)) return new RegExp(matcher);
  return new RegExp(`^(${matcher.match(/[\w-]+/g)?.join('|')})$`, 'i');
}
