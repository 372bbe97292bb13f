import { resolve } from 'node:path';
import type { Shell } from '../../platform/shell.ts';
import type { JsonObject } from '../../protocol/message.ts';
import { findSpelling } from '../../protocol/words.ts';

const FOLDER_KEYS = [
  'cwd',
  'workdir',
  'working_directory',
  'directory',
  'dir',
  'dir_path',
];

/**
 * Writes other agents' arguments into the command itself, where permissions see
 * them. What cannot be written so stays, and validation refuses it.
 */
export function adaptCommand(
  given: JsonObject,
  cwd: string,
  { dialect }: Shell,
): JsonObject {
  const input = { ...given };
  const isPosix = dialect === 'posix';
  if (isPosix && Array.isArray(input.command))
    input.command = commandLine(input.command.map(String));
  const key = Object.keys(input).find((one) => findSpelling(FOLDER_KEYS, one));
  const folder = key && input[key];
  const { command } = input;
  if (!key || typeof folder !== 'string' || typeof command !== 'string')
    return input;
  const elsewhere = resolve(cwd, folder) !== cwd;
  if (elsewhere && !isPosix) return input;
  delete input[key];
  if (!elsewhere) return input;
  // No part of the command may run if `cd` fails.
  const guarded = /[;&|\n]/.test(command) ? `{\n${command}\n}` : command;
  const path = folder.startsWith('-') ? `./${folder}` : folder;
  return { ...input, command: `cd ${word(path)} && ${guarded}` };
}

function commandLine(argv: string[]): string {
  const [program = '', flag = '', script] = argv;
  const isScript =
    argv.length === 3 && /\b(ba|z)?sh$/.test(program) && /^-l?c$/.test(flag);
  return isScript && script ? script : argv.map(word).join(' ');
}

function word(text: string): string {
  return /^[\w./:@+-]+$/.test(text)
    ? text
    : `'${text.replaceAll("'", "'\\''")}'`;
}
