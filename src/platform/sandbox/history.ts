import { existsSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { gitFolders, workTree } from './git.ts';

/** Asks git, outside the sandbox, whether a change to a guarded file is merely a checkout. */
export class History {
  constructor(
    private readonly git: string | undefined,
    private readonly project: string,
  ) {}

  /** While git holds this lock, files and index do not agree yet. */
  get isCheckingOut(): boolean {
    return gitFolders(this.project).some((folder) =>
      existsSync(join(folder, 'index.lock')),
    );
  }

  /** Whether the index has this content for the file, and git had it before `since` or has pulled it. */
  restored(path: string, content: Buffer, since: number): boolean {
    const [mode, id] = this.#ask(path, 'ls-files', '--stage').split(' ');
    if (
      !id ||
      !mode?.startsWith('100') ||
      !blobIds(content, id.length).includes(id)
    )
      return false;
    if (this.#ask(path, 'ls-tree', '@{upstream}').includes(id)) return true;
    return gitFolders(this.project).every((folder) => {
      const loose = join(folder, 'objects', id.slice(0, 2), id.slice(2));
      return (
        (statSync(loose, { throwIfNoEntry: false })?.birthtimeMs ?? 0) < since
      );
    });
  }

  /** Whether a checkout took the file away: an earlier HEAD had it, and now neither HEAD nor the index does. */
  removed(path: string): boolean {
    const had = (commit: string): boolean =>
      this.#ask(path, 'ls-tree', commit) !== '';
    return !this.#ask(path, 'ls-files') && !had('HEAD') && had('HEAD@{1}');
  }

  #ask(path: string, ...args: string[]): string {
    const cwd = workTree(this.project);
    if (!this.git || !cwd) return '';
    const safe = [
      '--literal-pathspecs',
      '-c',
      'core.fsmonitor=false',
      '-c',
      'protocol.allow=never',
      '-c',
      'safe.directory=*',
    ];
    const argv = [this.git, ...safe, ...args, '--', relative(cwd, path)];
    return Bun.spawnSync(argv, {
      cwd,
      env: {},
      timeout: 5000,
    }).stdout.toString();
  }
}

/** As it is, and as git stores a file that it checks out with CRLF. */
function blobIds(content: Buffer, length: number): string[] {
  const unix = Buffer.from(
    content.toString('latin1').replaceAll('\r\n', '\n'),
    'latin1',
  );
  return [content, unix].map((bytes) =>
    new Bun.CryptoHasher(length === 40 ? 'sha1' : 'sha256')
      .update(`blob ${bytes.length}\0`)
      .update(bytes)
      .digest('hex'),
  );
}
