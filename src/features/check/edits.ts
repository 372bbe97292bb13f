import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { createTwoFilesPatch } from 'diff';
import { announceWrites } from '../../agent/own-change.ts';
import type { Session } from '../../agent/session.ts';
import { shortPath } from '../../platform/paths.ts';
import { writeFileSafely } from '../../platform/safe-write.ts';
import { decodeText } from '../../platform/text.ts';
import { writeBlob } from '../../services/storage/blobs.ts';

/** Undefined where there is no file. */
type Content = Uint8Array | undefined;

interface Edit {
  before: Content;
  after: Content;
  /** Something other than a file tool has changed it between two edits. */
  shared?: boolean;
}

export interface TakenBack {
  files: string[];
  /** Where the attempt is kept, as a patch. */
  keptAt: string;
}

/** What the file tools have done in a turn, so that it can be taken back. */
export class Edits {
  private readonly edits = new Map<string, Edit>();

  constructor(private readonly session: Session) {}

  async before(path: string): Promise<void> {
    const now = await contentOf(path);
    const edit = this.edits.get(path);
    if (!edit) this.edits.set(path, { before: now, after: now });
    else if (!isSame(edit.after, now)) edit.shared = true;
  }

  async after(path: string): Promise<void> {
    const edit = this.edits.get(path);
    if (edit) edit.after = await contentOf(path);
  }

  /** A file's text before the first edit and after the last, if it was edited. */
  async textsOf(
    path: string,
  ): Promise<[string | undefined, string | undefined] | undefined> {
    const edit = this.edits.get(path);
    return edit && Promise.all([textOf(edit.before), textOf(edit.after)]);
  }

  /** The edited files that hold nobody else's work. */
  async revertible(): Promise<string[]> {
    const paths: string[] = [];
    for (const [path, { before, after, shared }] of this.edits) {
      if (
        !shared &&
        !isSame(before, after) &&
        isSame(after, await contentOf(path))
      )
        paths.push(path);
    }
    return paths;
  }

  /** Saves the attempt first. Undo hears of this as of any other change. */
  async takeBack(): Promise<TakenBack> {
    const { cwd, outputDir, setup } = this.session;
    const keptAt = join(
      outputDir,
      `attempt-${Bun.randomUUIDv7().slice(-8)}.patch`,
    );
    return setup.locks.hold([...this.edits.keys()], async () => {
      const paths = await this.revertible();
      const patches = await Promise.all(
        paths.map((path) => this.patchOf(path)),
      );
      writeBlob(keptAt, setup.redact(patches.join('')), { sync: true });
      await announceWrites(this.session, paths, async () => {
        for (const path of paths) {
          const { before } = this.edits.get(path) ?? {};
          await (before ? writeFileSafely(path, before) : rm(path));
        }
      });
      return { files: paths.map((path) => shortPath(path, cwd)), keptAt };
    });
  }

  private async patchOf(path: string): Promise<string> {
    const name = shortPath(path, this.session.cwd);
    const [before, after = ''] = (await this.textsOf(path)) ?? [];
    const from = before === undefined ? '/dev/null' : `a/${name}`;
    return createTwoFilesPatch(from, `b/${name}`, before ?? '', after);
  }
}

/** What cannot be read cannot be edited either, so it never counts as changed. */
function contentOf(path: string): Promise<Content> {
  return Bun.file(path)
    .bytes()
    .catch(() => undefined);
}

async function textOf(content: Content): Promise<string | undefined> {
  return content && (await decodeText(content)).text;
}

function isSame(a: Content, b: Content): boolean {
  return a && b ? Buffer.compare(a, b) === 0 : a === b;
}
