/** The tool and argument names that models have learnt from other agents. */
import type { JsonObject } from '../protocol/message.ts';
import { findSpelling } from '../protocol/words.ts';

export interface NamedInput {
  name: string;
  input: JsonObject;
}

/** Each of our names, with the others for it. Any spelling of one counts. */
type Names = Readonly<Record<string, string>>;

const TOOLS: Names = {
  Bash: 'shell sh run terminal exec execute run_shell_command run_command run_terminal_cmd run_in_terminal execute_command execute_bash exec_command shell_command local_shell container.exec',
  Read: 'read_file view view_file open_file cat ls list_dir list_directory list_files',
  Write: 'write_file write_to_file create_file save_file',
  Edit: 'edit_file replace str_replace search_replace replace_string_in_file str_replace_editor str_replace_based_edit_tool',
  Glob: 'find find_files file_search glob_file_search',
  Grep: 'rg grep_search search_files search_file_content',
  ApplyPatch: 'patch apply_diff replace_in_file',
  WebFetch: 'fetch fetch_url',
  Task: 'agent',
};

const ARGUMENTS: Names = {
  file_path:
    'path file filename absolute_path target_file dir_path directory target_directory',
  content: 'contents text file_text',
  old_string: 'old old_str old_text search find',
  new_string: 'new new_str new_text replace replacement',
  command: 'cmd script',
  timeout: 'timeout_ms',
  run_in_background: 'background is_background',
  unsandboxed: 'dangerously_disable_sandbox with_escalated_permissions',
  pattern: 'query regex glob_pattern',
  path: 'dir dir_path directory target_directory file_path',
  glob: 'include include_pattern file_pattern',
  '-i': 'ignore_case case_insensitive',
  '-C': 'context',
  offset: 'start_line',
  patch: 'input diff patch_text',
};

/** These only explain a call, or shape its output, so there is nothing to honour. */
const REMARKS =
  'description explanation justification instruction reason -n yield_time_ms max_output_tokens';

/** The editors that have one tool, whose `command` says what to do. */
const EDITOR_COMMANDS: Names = {
  view: 'Read',
  create: 'Write',
  str_replace: 'Edit',
};

export function toolMeantBy(given: string): string | undefined {
  return Object.keys(TOOLS).find((name) => isAmong(TOOLS[name], given));
}

export function argumentMeantBy(
  given: string,
  candidates: readonly string[],
): string | undefined {
  return candidates.find(
    (name) => Object.hasOwn(ARGUMENTS, name) && isAmong(ARGUMENTS[name], given),
  );
}

export function isRemark(argument: string): boolean {
  return isAmong(REMARKS, argument);
}

/** Where another agent's form of a call is a different tool of ours. */
export function redirect({ name, input }: NamedInput): NamedInput | undefined {
  const { command, ...rest } = input;
  if (name === 'Edit' && Object.hasOwn(EDITOR_COMMANDS, String(command)))
    return { name: EDITOR_COMMANDS[String(command)] ?? name, input: rest };
  if (name === 'Edit' && 'edits' in input) return { name: 'MultiEdit', input };
  const patch = name === 'Bash' && patchIn(command ?? input.cmd);
  if (!patch) return undefined;
  const { cmd: _, ...others } = rest;
  return { name: 'ApplyPatch', input: { ...others, patch } };
}

/** Codex's models call `apply_patch` as if it were a program. */
function patchIn(command: unknown): string | undefined {
  const line = [command].flat().join(' ');
  return /^(?:(?:ba)?sh -l?c )?apply_?patch\s+(?:<<\s*['"]?\w+['"]?\s+)?(\*\*\* Begin Patch.*\*\*\* End Patch)\s*\w*\s*$/s.exec(
    line,
  )?.[1];
}

function isAmong(names: string | undefined, given: string): boolean {
  return findSpelling(names?.split(' ') ?? [], given) !== undefined;
}
