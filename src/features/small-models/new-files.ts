import { basename } from 'node:path';
import { perSession } from '../../agent/extension.ts';
import { callTool } from '../../agent/pipeline.ts';
import { filesNamedIn, newFilesIn } from '../../agent/project-files.ts';
import type { Session } from '../../agent/session.ts';
import type { Turn } from '../../agent/turn.ts';
import { textOf } from '../../protocol/message.ts';
import { intentOf } from '../../services/intent/index.ts';
import { showFile } from './plain.ts';

/** The files that the present turn is to create. */
export const filesToCreate = perSession((): string[] => []);

/** A name that a file in some subfolder has may mean that file. */
export async function findFilesToCreate(
  prompt: string,
  session: Session,
  turn: Turn,
): Promise<string[]> {
  const { question, fix } = intentOf(prompt);
  const isFix = fix || turn.checkOutput !== undefined;
  const wanted = filesToCreate(session);
  wanted.length = 0;
  for (const path of question || isFix ? [] : newFilesIn(prompt, session)) {
    const pattern = `**/${path}`;
    const found =
      basename(path) === path &&
      (await callTool(session, turn, 'Glob', { pattern }, { optional: true }));
    if (!found || filesNamedIn(textOf(found), session).length === 0)
      wanted.push(path);
  }
  return wanted;
}

/** Told the form in words alone, a small model leaves out the path or the code block. */
export function creationRequest(paths: string[]): string {
  const forms = paths.map((path) => showFile(path, '...'));
  return `Give each new file in this form, with exactly the content that was asked for in place of the dots:\n\n${forms.join('\n\n')}`;
}

/** Whether the turn has made its new files, and changed all others that the prompt names. */
export function hasCreatedAll(session: Session): boolean {
  const { prompts = [], result } = session.turn ?? {};
  const wanted = filesToCreate(session);
  const named = filesNamedIn(prompts.join('\n'), session);
  return (
    wanted.length > 0 &&
    [...wanted, ...named].every((path) => result?.changedFiles.includes(path))
  );
}
