import { realPath, resolvePath } from '../../platform/paths.ts';
import type { ToolCall } from '../../protocol/message.ts';
import { analyzeCommand } from './command/index.ts';
import { compilePathRule } from './path-rule.ts';
import type { Places } from './places.ts';
import {
  familyOf,
  isAbout,
  matchesCommand,
  matchesHost,
  matchesSubject,
  parseRule,
} from './rule.ts';

/**
 * Whether a rule may be about this call, for a hook's `if`. The hook may be a
 * guard, so a command line that is not understood counts as a match.
 */
export function mayMatch(
  text: string,
  { name, input }: ToolCall,
  places: Places,
): boolean {
  const rule = parseRule(text);
  if (!rule.specifier) return isAbout(rule, name);
  if (!isAbout(rule, name) && rule.tool !== familyOf(name)) return false;
  const { command, url } = input;
  if (name === 'Bash' && typeof command === 'string') {
    const { parts, hidesPrograms } = analyzeCommand(command, 'posix', places);
    const spellings = [
      command.trim(),
      ...parts.flatMap((one) => one.spellings),
    ];
    return hidesPrograms || spellings.some((one) => matchesCommand(rule, one));
  }
  if (typeof url === 'string') return matchesHost(rule, url);
  if (name === 'Task' || name === 'Skill')
    return matchesSubject(rule, name, input);
  const given = input.file_path ?? input.notebook_path ?? input.path;
  if (typeof given !== 'string') return true;
  const path = resolvePath(given, places.cwd, places.home);
  const matches = compilePathRule(rule.specifier, places, true);
  return matches(path) || matches(realPath(path));
}
