import { type Dirent, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { repositoryRoot } from '../../platform/find-file.ts';
import type { Host } from '../../platform/host.ts';
import { folderEntries, walkNearest } from '../../platform/nearest-folders.ts';
import { ancestors, isInside, realPath } from '../../platform/paths.ts';
import { decodeText } from '../../platform/text.ts';
import { ENV_EXAMPLE, isSecretFile } from './file-names.ts';

/** A larger tree is left to ripgrep, which does not hold up the event loop. */
const MOST_FOLDERS = 200;
/** A call waits this long for ripgrep, which then goes on beside the work. */
const WAIT_MS = 5000;
const SEARCH_MS = 60_000;
/** A smaller file is read for each call, since its dates may not show a quick change. */
const REREAD_BYTES = 256 * 1024;
const MOST_BYTES = 16 << 20;
const LISTING =
  '--files --null --hidden --no-ignore --iglob={.*,_netrc,id_*,cred*,secret*,config,config.json,*.env,*.pem,*.key,*.ppk} --iglob=!node_modules --iglob=!.git';
const PRIVATE_BLOCK = /-----BEGIN [A-Z ]*PRIVATE KEY.*?(-----END |$)/gs;
/** Spares most names the whole test. */
const LIKELY = /^[._]|^id_|^(cred|secret|config)|\.(env|pem|key|ppk)$/i;
/** Files that are secret only by the folder that they are in. */
const LOGINS =
  /[\\/]\.(aws[\\/]credentials|kube[\\/]config|docker[\\/]config\.json)$/i;

export interface SecretFile {
  path: string;
  text: string;
}

/** The folders whose files a session's commands can read. */
export interface ProjectFolders {
  cwd: string;
  /** It may grow during a turn. */
  added: readonly string[];
}

/** The secret files that a project's programs may load, and their examples. */
export class SecretFiles {
  private readonly paths: Set<string>;
  /** The large files, each with the size and dates at which it was read. */
  private readonly large: Map<string, { stamp: string; text: string }>;
  /** By folder, whether ripgrep is still at work there. It outlasts the turn. */
  private readonly searches: Map<string, boolean>;
  private readonly searchedThisTurn = new Set<string>();
  private readonly waits: Promise<unknown>[] = [];

  /** With what an `earlier` turn found, nothing waits for a large tree's search. */
  constructor(
    private readonly folders: ProjectFolders,
    private readonly host: Host,
    private readonly warn: (text: string) => void,
    earlier?: SecretFiles,
  ) {
    const { cwd } = folders;
    this.paths = earlier?.paths ?? new Set([join(cwd, '.env')]);
    this.large = earlier?.large ?? new Map();
    this.searches = earlier?.searches ?? new Map();
    this.search(cwd);
    const top = repositoryRoot(cwd) ?? cwd;
    if (top === cwd) return;
    for (const folder of ancestors(cwd).filter((dir) => isInside(top, dir)))
      for (const path of wantedIn(folder, folderEntries(folder)))
        this.paths.add(path);
    // A repository of the whole home folder is no project.
    if (!host.home || !isInside(top, realPath(host.home)))
      this.search(top, { waits: false });
  }

  add(path: string): void {
    if (isWanted(path)) this.paths.add(path);
  }

  /** As they are now, so that a key that the user has just pasted is known. */
  async read(): Promise<SecretFile[]> {
    for (const folder of this.folders.added) this.search(folder);
    await Promise.all(this.waits);
    const files: SecretFile[] = [];
    for (const path of this.paths) {
      const size = sizeOf(path);
      if (!size) continue;
      try {
        const text = await (size > REREAD_BYTES
          ? this.readLarge(path)
          : readPrivatePart(path));
        files.push({ path, text });
      } catch {
        // What minicode cannot read, its commands cannot either.
      }
    }
    return files;
  }

  private async readLarge(path: string): Promise<string> {
    const { size, mtimeMs, ctimeMs } = statSync(path);
    const stamp = `${size} ${mtimeMs} ${ctimeMs}`;
    const known = this.large.get(path);
    if (known?.stamp === stamp) return known.text;
    // Such as a Keynote talk, whose name ends in `.key` too.
    const start = await Bun.file(path).slice(0, 4096).bytes();
    const isBinary = (await decodeText(start)).text.includes('\0');
    const text = isBinary ? '' : await readPrivatePart(path);
    if (size > MOST_BYTES && !isBinary && !known)
      this.warn(`Only the secrets in the first 16 MiB of ${path} are masked.`);
    this.large.set(path, { stamp, text });
    return text;
  }

  private search(folder: string, { waits = true } = {}): void {
    if (this.searchedThisTurn.has(folder)) return;
    this.searchedThisTurn.add(folder);
    const { found, complete } = findNearest(folder);
    for (const path of found) this.paths.add(path);
    if (complete || this.searches.get(folder)) return;
    const isFirst = !this.searches.has(folder);
    this.searches.set(folder, true);
    const search = listAll(folder, this.host, (path) => this.add(path)).then(
      () => this.searches.set(folder, false),
    );
    if (!waits || !isFirst) return;
    const patience = new Promise((end) => setTimeout(end, WAIT_MS).unref());
    this.waits.push(Promise.race([search, patience]));
  }
}

async function readPrivatePart(path: string): Promise<string> {
  const bytes = await Bun.file(path).slice(0, MOST_BYTES).bytes();
  return privatePart(path, (await decodeText(bytes)).text);
}

/** A PEM file's certificates, public keys and notes are no secrets. */
function privatePart(path: string, text: string): string {
  const isPem =
    /\.(pem|key)$/i.test(path) && /-----BEGIN .*(KEY|CERT)/.test(text);
  return isPem ? (text.match(PRIVATE_BLOCK)?.join('\n') ?? '') : text;
}

function isWanted(path: string): boolean {
  const name = basename(path);
  if (!LIKELY.test(name)) return false;
  const alone = `/${name}`;
  return isSecretFile(alone) || ENV_EXAMPLE.test(alone) || LOGINS.test(path);
}

async function listAll(
  cwd: string,
  host: Host,
  onPath: (path: string) => void,
): Promise<void> {
  const { runRipgrep } = await import('../../platform/ripgrep.ts');
  const exit = new AbortController();
  const stop = (): void => exit.abort();
  process.once('exit', stop);
  let unfinished = '';
  // Without ripgrep, or out of time, the call must still run.
  await runRipgrep(host, {
    args: LISTING.split(' '),
    cwd,
    signal: AbortSignal.any([exit.signal, AbortSignal.timeout(SEARCH_MS)]),
    onOutput(text) {
      const paths = (unfinished + text).split('\0');
      unfinished = paths.pop() ?? '';
      for (const path of paths) onPath(resolve(cwd, path));
      return true;
    },
  }).catch(() => '');
  process.off('exit', stop);
}

function findNearest(root: string): { found: string[]; complete: boolean } {
  const found: string[] = [];
  const complete = walkNearest(root, MOST_FOLDERS, (folder, entries) =>
    found.push(...wantedIn(folder, entries)),
  );
  return { found, complete };
}

function wantedIn(folder: string, entries: Dirent[]): string[] {
  return entries
    .filter((entry) => !entry.isDirectory() && LIKELY.test(entry.name))
    .map(({ name }) => join(folder, name))
    .filter(isWanted);
}

/** Nothing for what is no file, or not even a path. */
export function sizeOf(path: string): number | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() ? stats.size : undefined;
  } catch {
    return undefined;
  }
}
