import { type Dirent, readdirSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { repositoryRoot } from '../../platform/find-file.ts';
import type { Host } from '../../platform/host.ts';
import { ancestors, isInside } from '../../platform/paths.ts';
import { decodeText } from '../../platform/text.ts';
import { ENV_EXAMPLE, isSecretFile } from './file-names.ts';

/** A larger tree is left to ripgrep, which does not hold up the event loop. */
const MOST_FOLDERS = 200;
const SEARCH_MS = 5000;
const LISTING =
  '--files --null --hidden --no-ignore --iglob={.*,_netrc,id_*,cred*,secret*,*.env,*.pem,*.key,*.ppk} --iglob=!node_modules --iglob=!.git';
const PRIVATE_BLOCK = /-----BEGIN [A-Z ]*PRIVATE KEY.*?(-----END |$)/gs;
/** Spares most names the whole test. */
const LIKELY = /^[._]|^id_|^(cred|secret)|\.(env|pem|key|ppk)$/i;

export interface SecretFile {
  path: string;
  text: string;
}

/** The secret files that a project's programs may load, and their examples. */
export class SecretFiles {
  private readonly paths: Set<string>;
  private readonly ready: Promise<void> | undefined;

  /** With what an `earlier` turn found, nothing waits for a large tree's search. */
  constructor(cwd: string, host: Host, earlier?: SecretFiles) {
    const top = repositoryRoot(cwd) ?? cwd;
    const above = ancestors(cwd).filter(
      (dir) => dir !== cwd && isInside(top, dir),
    );
    const { found, complete } = findNearest(cwd);
    this.paths = new Set([
      join(cwd, '.env'),
      ...found,
      ...above.flatMap((folder) => wantedIn(folder, entriesOf(folder))),
      ...(earlier?.paths ?? []),
    ]);
    if (complete) return;
    const search = listAll(cwd, host).then((paths) => {
      for (const path of paths) this.paths.add(path);
    });
    this.ready = earlier ? undefined : search;
  }

  add(path: string): void {
    if (isWanted(basename(path))) this.paths.add(path);
  }

  /** As they are now, so that a key that the user has just pasted is known. */
  async read(mostBytes: number): Promise<SecretFile[]> {
    await this.ready;
    const files: SecretFile[] = [];
    for (const path of this.paths) {
      if (!sizeOf(path)) continue;
      try {
        const start = await Bun.file(path).slice(0, mostBytes).bytes();
        const { text } = await decodeText(start);
        files.push({ path, text: privatePart(path, text) });
      } catch {
        // What minicode cannot read, its commands cannot either.
      }
    }
    return files;
  }
}

/** A PEM file's certificates, public keys and notes are no secrets. */
function privatePart(path: string, text: string): string {
  const isPem =
    /\.(pem|key)$/i.test(path) && /-----BEGIN .*(KEY|CERT)/.test(text);
  return isPem ? (text.match(PRIVATE_BLOCK)?.join('\n') ?? '') : text;
}

function isWanted(name: string): boolean {
  const path = `/${name}`;
  return LIKELY.test(name) && (isSecretFile(path) || ENV_EXAMPLE.test(path));
}

async function listAll(cwd: string, host: Host): Promise<string[]> {
  const { runRipgrep } = await import('../../platform/ripgrep.ts');
  let listing = '';
  // Without ripgrep, or out of time, the call must still run.
  await runRipgrep(host, {
    args: LISTING.split(' '),
    cwd,
    signal: AbortSignal.timeout(SEARCH_MS),
    onOutput(text) {
      listing += text;
      return true;
    },
  }).catch(() => '');
  return listing
    .split('\0')
    .filter((path) => isWanted(basename(path)))
    .map((path) => resolve(cwd, path));
}

/** Nearest first, so that the limit cuts off the depths. */
function findNearest(root: string): { found: string[]; complete: boolean } {
  const found: string[] = [];
  const queue = [root];
  for (const folder of queue.values().take(MOST_FOLDERS)) {
    const entries = entriesOf(folder);
    found.push(...wantedIn(folder, entries));
    for (const entry of entries) {
      if (entry.isDirectory() && !/^(node_modules|\.git)$/.test(entry.name))
        queue.push(join(folder, entry.name));
    }
  }
  return { found, complete: queue.length <= MOST_FOLDERS };
}

function wantedIn(folder: string, entries: Dirent[]): string[] {
  return entries
    .filter((entry) => !entry.isDirectory() && isWanted(entry.name))
    .map(({ name }) => join(folder, name));
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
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
