import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { NamedInput } from '../../agent/aliases.ts';
import { callTool } from '../../agent/pipeline.ts';
import { peek } from '../../agent/project-files.ts';
import type { Session } from '../../agent/session.ts';
import type { ToolContext, ToolResult } from '../../agent/tool.ts';
import { messageOf } from '../../platform/errors.ts';
import type { ToolMessage } from '../../protocol/message.ts';
import { viewText } from '../../protocol/view.ts';
import {
  applyHunks,
  type FilePatch,
  parsePatch,
} from '../../services/code/patch.ts';
import { replacementBetween } from '../../services/code/replacement.ts';
import type { PatchInput } from './inputs.ts';

/**
 * Turns a patch into calls of Write and Edit, so that rules, hooks and undo see
 * what they always see. Nothing runs unless every hunk fits.
 */
export async function applyPatch(
  { patch, file_path = '' }: PatchInput,
  { session }: ToolContext,
): Promise<ToolResult> {
  const texts = new Map<string, string>();
  const calls: NamedInput[] = [];
  for (const file of parsePatch(patch)) {
    const path = file.path || file_path;
    try {
      calls.push(...(await callsFor({ ...file, path }, texts, session)));
    } catch (error) {
      throw new Error(`Nothing was changed. ${path}: ${messageOf(error)}`);
    }
  }
  const { turn } = session;
  if (!turn || calls.length === 0)
    throw new Error('The patch changes nothing.');
  const results: ToolMessage[] = [];
  for (const { name, input } of calls) {
    results.push(await callTool(session, turn, name, input));
    if (results.at(-1)?.isError) break;
  }
  const content = results.flatMap(({ parts }) => parts);
  if (results.length < calls.length)
    content.push({
      type: 'text',
      text: 'The rest of the patch was not applied.',
    });
  const views = results.flatMap(({ view }) =>
    view?.kind === 'diff' ? view : [],
  );
  const isError = results.some((result) => result.isError);
  const view =
    views.length > 1
      ? ({ kind: 'text', text: views.map(viewText).join('\n') } as const)
      : views[0];
  return { content, isError, view: isError ? undefined : view };
}

/** `texts` holds the files as the patch has left them so far. */
async function callsFor(
  { action, path, moveTo, hunks }: FilePatch,
  texts: Map<string, string>,
  session: Session,
): Promise<NamedInput[]> {
  if (!path) throw new Error('The patch names no file.');
  if (action === 'delete') return [shell('rm', [path])];
  const isThere = (name: string): boolean =>
    texts.has(name) || existsSync(resolve(session.cwd, name));
  const onlyAdds = hunks.every(({ old }) => old.length === 0);
  if (action === 'add' || (onlyAdds && !moveTo && !isThere(path))) {
    const content = hunks
      .flatMap((hunk) => hunk.new.map((line) => `${line}\n`))
      .join('');
    texts.set(path, content);
    return [{ name: 'Write', input: { file_path: path, content } }];
  }
  const before = texts.get(path) ?? (await peek(path, session));
  if (before === undefined)
    throw new Error(
      'It is no text file in the project that may be read. Use Edit.',
    );
  if (moveTo && isThere(moveTo)) throw new Error(`${moveTo} exists.`);
  if (moveTo && !isThere(dirname(moveTo)))
    throw new Error(`Make the folder ${dirname(moveTo)} first.`);
  const after = applyHunks(before, hunks);
  texts.set(path, after);
  const input = { file_path: path, ...replacementBetween(before, after) };
  return [
    ...(after === before ? [] : [{ name: 'Edit', input }]),
    ...(moveTo ? [shell('mv', [path, moveTo])] : []),
  ];
}

/** No file tool removes or moves. These paths mean the same in sh and PowerShell. */
function shell(program: string, paths: string[]): NamedInput {
  if (paths.some((path) => /^[-~]|['‘-‛*?[\]%&|<>^]/.test(path)))
    throw new Error('Remove or move this file with a command.');
  const words = paths.map((path) =>
    /^[\w./-]+$/.test(path) ? path : `'${path}'`,
  );
  return { name: 'Bash', input: { command: [program, ...words].join(' ') } };
}
