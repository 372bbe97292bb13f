import { existsSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import type { ToolContext, ToolResult } from '../../agent/tool.ts';
import { messageOf } from '../../platform/errors.ts';
import { shortPath } from '../../platform/paths.ts';
import { writeFileSafely } from '../../platform/safe-write.ts';
import { type View, viewText } from '../../protocol/view.ts';
import { plural } from '../../protocol/words.ts';
import { replacementBetween } from '../../services/code/replacement.ts';
import type { Client } from '../../services/lsp/client.ts';
import { offsetsOf } from '../../services/lsp/positions.ts';
import { planRename, type RenamedFile } from '../../services/lsp/rename.ts';
import type { FoundSymbol } from '../../services/lsp/symbols.ts';
import { encodeLike, hunksBetween, loadExactly } from './saved-text.ts';

const MAX_NAMED_FILES = 30;
const INSTALLED = /[\\/](node_modules|site-packages)[\\/]/;

interface FileChange extends RenamedFile {
  oldBytes: Uint8Array;
  newBytes: Uint8Array;
}

/** A rename that is worked out in full. It is saved in all its files, or in none. */
export class Rename {
  private constructor(
    private readonly files: FileChange[],
    private readonly summary: string,
    private readonly cwd: string,
  ) {}

  static async plan(
    client: Client,
    symbol: FoundSymbol,
    newName: string,
    { cwd, session, mayRead }: ToolContext,
  ): Promise<Rename> {
    const { name, position, otherLines } = symbol;
    if (newName === name) throw new Error('new_name is the old name.');
    if (otherLines.length > 0)
      throw new Error(
        `${name} has several meanings in that file. Give the line of one: ${[position.line + 1, ...otherLines].join(', ')}.`,
      );
    const files: FileChange[] = [];
    for (const file of await planRename(client, symbol, newName)) {
      try {
        files.push(await withBytes(file, session.setup.host?.encoding));
      } catch (error) {
        throw new Error(
          `Nothing was renamed. ${shortPath(file.path, cwd)}: ${messageOf(error)}.`,
        );
      }
    }
    if (files.length === 0)
      throw new Error(
        `${client.spec.name} cannot rename ${name} on line ${position.line + 1}.`,
      );
    const list = (names: string[]): string =>
      names.slice(0, MAX_NAMED_FILES).join(', ') +
      (names.length > MAX_NAMED_FILES ? ', …' : '');
    const remaining = [...(await client.mentions([name])).keys()]
      .filter(mayRead)
      .flatMap((path) => {
        const file = files.find((one) => one.path === path);
        return file && offsetsOf(name, file.after).length === 0
          ? []
          : (file?.newPath ?? path);
      });
    const summary = [
      `Renamed ${name} to ${newName} in ${plural(files.length, 'file')}: ${list(files.map((file) => nameOf(file, cwd)))}`,
      remaining.length > 0 &&
        `The word ${name} remains, as another symbol, in text, or in code that the server does not build, in: ${list(remaining.sort().map((path) => shortPath(path, cwd)))}`,
    ];
    return new Rename(files, summary.filter(Boolean).join('\n'), cwd);
  }

  /** Every path that it writes. */
  get paths(): string[] {
    return this.files.flatMap(({ path, newPath }) =>
      newPath ? [path, newPath] : path,
    );
  }

  view(): View {
    const diffs = this.files.map(
      (file): View => ({
        kind: 'diff',
        path: nameOf(file, this.cwd),
        patch:
          hunksBetween(file.before, file.after, 1) ??
          '\\ Too many changes to show',
      }),
    );
    const [only] = diffs;
    return only && diffs.length === 1
      ? only
      : { kind: 'text', text: diffs.map(viewText).join('\n') };
  }

  async save(context: ToolContext): Promise<ToolResult> {
    for (const file of this.files) await askEditHooks(file, context);
    const undo: (() => Promise<void>)[] = [];
    try {
      for (const { path, newPath, oldBytes, newBytes } of this.files) {
        await writeFileSafely(path, newBytes, { expected: oldBytes });
        undo.push(() =>
          writeFileSafely(path, oldBytes, { expected: newBytes }),
        );
        if (!newPath) continue;
        if (existsSync(newPath)) throw new Error(`${newPath} exists.`);
        await rename(path, newPath);
        undo.push(() => rename(newPath, path));
      }
    } catch (error) {
      let outcome = 'Nothing was renamed';
      for (const step of undo.reverse())
        await step().catch(() => {
          outcome =
            'The rename stopped, and some of its changes could not be taken back';
        });
      throw new Error(`${outcome}: ${messageOf(error)}`);
    }
    return { content: this.summary, view: this.view() };
  }
}

async function withBytes(
  file: RenamedFile,
  encoding: string | undefined,
): Promise<FileChange> {
  if (INSTALLED.test(file.path))
    throw new Error('it belongs to an installed package');
  const saved = await loadExactly(file.path, encoding);
  if (saved.text !== file.before) throw new Error('it changed meanwhile');
  return {
    ...file,
    oldBytes: saved.bytes,
    newBytes: await encodeLike(file.after, saved),
  };
}

function nameOf({ path, newPath }: RenamedFile, cwd: string): string {
  return (
    shortPath(path, cwd) + (newPath ? ` -> ${shortPath(newPath, cwd)}` : '')
  );
}

/** A hook that guards files against Edit guards them against a rename too. */
async function askEditHooks(
  { path, before, after }: RenamedFile,
  { session, callId, cwd }: ToolContext,
): Promise<void> {
  const input = { file_path: path, ...replacementBetween(before, after) };
  const call = { type: 'call', id: callId, name: 'Edit', input } as const;
  for (const extension of session.setup.extensions) {
    const said = await extension.beforeTool?.(call, session);
    const objection = said?.deny ?? said?.ask;
    if (objection)
      throw new Error(
        `Nothing was renamed. A hook guards ${shortPath(path, cwd)}: ${objection}`,
      );
  }
}
