import { type Dirent, readdirSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { repositoryRoot } from '../../platform/find-file.ts';
import type { Host } from '../../platform/host.ts';
import { ancestors, isInside } from '../../platform/paths.ts';
import { runRipgrep } from '../../platform/ripgrep.ts';
import { withinMs } from '../../platform/signals.ts';
import { decodeText } from '../../platform/text.ts';
import { ENV_EXAMPLE, isSecretFile } from './file-names.ts';

const LEVELS = 4;
const MOST_FOLDERS = 2000;
const SEARCH_MS = 3000;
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
  private searched?: Promise<void>;

  constructor(private readonly cwd: string) {
    const top = repositoryRoot(cwd) ?? cwd;
    const above = ancestors(cwd).filter(
      (dir) => dir !== cwd && isInside(top, dir),
    );
    this.paths = new Set([
      join(cwd, '.env'),
      ...find([cwd], LEVELS),
      ...find(above, 1),
    ]);
  }

  /** Adds those beyond the nearest folders. It walks the whole tree, so only once. */
  findAll(host: Host, signal: AbortSignal): Promise<void> {
    this.searched ??= listAll(this.cwd, host, signal).then((paths) => {
      for (const path of paths) this.paths.add(path);
    });
    return this.searched;
  }

  /** As they are now, so that a key that the user has just pasted is known. */
  async read(mostBytes: number): Promise<SecretFile[]> {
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

async function listAll(
  cwd: string,
  host: Host,
  signal: AbortSignal,
): Promise<string[]> {
  let listing = '';
  // Without ripgrep, or out of time, the command must still run.
  await runRipgrep(host, {
    args: LISTING.split(' '),
    cwd,
    signal: withinMs(SEARCH_MS, signal),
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
function find(folders: string[], levels: number): string[] {
  const found: string[] = [];
  const queue = folders.map((folder) => ({ folder, level: 1 }));
  for (const { folder, level } of queue) {
    for (const entry of entriesOf(folder)) {
      const { name } = entry;
      if (!entry.isDirectory()) {
        if (isWanted(name)) found.push(join(folder, name));
      } else if (
        level < levels &&
        queue.length < MOST_FOLDERS &&
        !/^(node_modules|\.git)$/.test(name)
      ) {
        queue.push({ folder: join(folder, name), level: level + 1 });
      }
    }
  }
  return found;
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
