/**
 * The tools that read, search and change files.
 *
 * A change is first planned in memory, by edit.ts, write.ts or notebook-edit.ts,
 * on a file that document.ts has loaded and decoded. change.ts then shows the
 * plan as a diff, and saves it. apply-patch.ts turns a patch into such changes.
 *
 * - inputs.ts has the arguments, and adapt.ts takes other agents' forms of them.
 * - match.ts finds the text to replace; mismatch.ts explains why it was not found.
 * - line-ends.ts and json-splice.ts keep the bytes that an edit does not touch.
 * - seen.ts knows what the model has read, and hidden.ts edits around masked secrets.
 * - damage.ts refuses placeholders and line numbers; spelling.ts corrects a path.
 * - read.ts, glob.ts and grep.ts are the other tools; search.ts runs ripgrep.
 * - mentions.ts attaches the files that a prompt names with `@`.
 */

import { existsSync } from 'node:fs';
import type { ZodType } from 'zod';
import { type Extension, perSession } from '../../agent/extension.ts';
import { secretsOf } from '../../agent/secrets.ts';
import { defineTool, type Tool, type ToolContext } from '../../agent/tool.ts';
import type { Host } from '../../platform/host.ts';
import { resolvePath } from '../../platform/paths.ts';
import type { PlannedWrite } from './change.ts';
import {
  editInput,
  globInput,
  grepInput,
  multiEditInput,
  notebookEditInput,
  patchInput,
  readInput,
  writeInput,
} from './inputs.ts';
import { Seen } from './seen.ts';
import type { Target } from './target.ts';

interface Writer<Input>
  extends Pick<Tool<Input>, 'name' | 'description' | 'deferred'> {
  input: ZodType<Input>;
  pathOf(input: Input): string;
  plan(input: Input, target: Target): Promise<PlannedWrite>;
}

/** Only declarations load at start-up; each tool's code loads when it runs. */
export function createFilesExtension(host: Host): Extension {
  const seenBy = perSession(() => new Seen());
  const locate = (given: string | undefined, context: ToolContext): Target => ({
    path: resolvePath(given ?? '.', context.cwd, host.home),
    name: given || '.',
    seen: seenBy(context.session),
    encoding: host.encoding,
    hiddenIn: async (text) =>
      (await secretsOf(context.session)).valuesIn(text, context.mayRead),
  });

  const adapt: Tool['adapt'] = async (input, session, tell) =>
    (await import('./adapt.ts')).adaptArguments(
      input,
      session,
      host.home,
      tell,
    );

  function writer<Input>({
    pathOf,
    plan,
    ...declaration
  }: Writer<Input>): Tool<Input> {
    return {
      ...declaration,
      adapt,
      title: pathOf,
      accesses: (input, context) => [
        { kind: 'write', path: locate(pathOf(input), context).path },
      ],
      async preview(input, context) {
        const { viewOf } = await import('./change.ts');
        return viewOf(await plan(input, locate(pathOf(input), context)));
      },
      async run(input, context) {
        const { planAndSave } = await import('./change.ts');
        // Or a new file's parents would be made where a pulled-out stick was.
        if (!existsSync(context.cwd)) {
          throw new Error(`The working folder ${context.cwd} is gone.`);
        }
        return planAndSave(() => plan(input, locate(pathOf(input), context)));
      },
    };
  }

  const read = defineTool({
    name: 'Read',
    description:
      'Read a text file with line numbers, an image, PDF (pages: "3-5"), docx, xlsx or ipynb, or list a folder. offset is the first line.',
    input: readInput,
    adapt,
    title: (input) => input.file_path,
    accesses: (input, context) => [
      { kind: 'read', path: locate(input.file_path, context).path },
    ],
    run: async (input, context) =>
      (await import('./read.ts')).read(
        input,
        locate(input.file_path, context),
        context,
      ),
  });

  const write = writer({
    name: 'Write',
    description: 'Create a file, or replace one that you have Read.',
    input: writeInput,
    pathOf: (input) => input.file_path,
    plan: async (input, target) =>
      (await import('./write.ts')).planWrite(input.content, target),
  });

  const edit = writer({
    name: 'Edit',
    description:
      'Replace exact text in a file. old_string must be unique unless replace_all. Leave out line numbers.',
    input: editInput,
    pathOf: (input) => input.file_path,
    plan: async (input, target) =>
      (await import('./edit.ts')).planEdits([input], target),
  });

  const multiEdit = writer({
    name: 'MultiEdit',
    description:
      'Make several Edits to one file, each on the result of the last. If one fails, none applies.',
    deferred: 'several Edits to one file, all or none',
    input: multiEditInput,
    pathOf: (input) => input.file_path,
    plan: async (input, target) =>
      (await import('./edit.ts')).planEdits(input.edits, target),
  });

  const notebookEdit = writer({
    name: 'NotebookEdit',
    description:
      'Replace (the default), insert or delete a cell of a Jupyter notebook. Read shows the ids. new_source is the whole cell. insert goes after cell_id, or first without one.',
    deferred: 'change .ipynb cells',
    input: notebookEditInput,
    pathOf: (input) => input.notebook_path,
    plan: async (input, target) =>
      (await import('./notebook-edit.ts')).planNotebookEdit(input, target),
  });

  const applyPatch = defineTool({
    name: 'ApplyPatch',
    description: 'Apply a patch to one or more files.',
    unlisted: true,
    input: patchInput,
    title: ({ patch }) => /(?:File:|^\+\+\+) *(.+)/m.exec(patch)?.[1] ?? '',
    // Each file's change is a call of its own, and is judged as one.
    accesses: () => [],
    run: async (input, context) =>
      (await import('./apply-patch.ts')).applyPatch(input, context),
  });

  const glob = defineTool({
    name: 'Glob',
    description: 'Find files by pattern, such as **/*.ts. Skips ignored files.',
    input: globInput,
    adapt,
    title: searchTitle,
    async accesses(input, context) {
      const { globRoots } = await import('./glob.ts');
      const roots = globRoots(input.pattern, locate(input.path, context).path);
      return roots.map((path) => ({ kind: 'read', path }));
    },
    run: async (input, context) =>
      (await import('./glob.ts')).glob(
        input.pattern,
        locate(input.path, context),
        context,
      ),
  });

  const grep = defineTool({
    name: 'Grep',
    description:
      'Search file contents with a ripgrep regex. Shows matching lines by default. Skips ignored files.',
    input: grepInput,
    adapt,
    title: searchTitle,
    accesses: (input, context) => [
      { kind: 'read', path: locate(input.path, context).path },
    ],
    run: async (input, context) =>
      (await import('./grep.ts')).grep(
        input,
        locate(input.path, context),
        context,
        host,
      ),
  });

  return {
    name: 'files',
    tools: [read, write, edit, multiEdit, notebookEdit, applyPatch, glob, grep],
    async onPrompt(prompt, session) {
      if (!prompt.includes('@')) return undefined;
      const { attachMentioned } = await import('./mentions.ts');
      return attachMentioned(prompt, session, host.home);
    },
  };
}

function searchTitle(input: { pattern: string; path?: string }): string {
  return input.path ? `${input.pattern} in ${input.path}` : input.pattern;
}
