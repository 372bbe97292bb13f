import { join } from 'node:path';
import { repositoryRoot } from '../../platform/find-file.ts';
import type { Environment, Host } from '../../platform/host.ts';
import { findProgram } from '../../platform/program.ts';
import { isStored } from '../../services/storage/blobs.ts';
import type { FileState } from './state.ts';

const TIME_LIMIT_MS = 60_000;
const BATCH_BYTES = 32 << 20;
/** A repository's own settings must not make git run a program. */
const NO_PROGRAMS = ['-c', 'core.fsmonitor=', '-c', 'core.hooksPath=/dev/null'];

/** Resolves to what git printed, or to nothing if it failed or is not installed. */
export type Git = (
  args: string[],
  options?: { env?: Environment; input?: string },
) => Promise<Buffer | undefined>;

/** Git for the repository whose working tree is `folder`, never one in the project `root`. */
export function gitIn(folder: string, root: string, { commandEnv }: Host): Git {
  return async (args, { env, input } = {}) => {
    const program = findProgram('git', { env: commandEnv, cwd: root });
    if (!program) return undefined;
    const child = Bun.spawn([program, ...NO_PROGRAMS, ...args], {
      cwd: root,
      env: {
        ...commandEnv,
        GIT_DIR: join(folder, '.git'),
        GIT_WORK_TREE: folder,
        GIT_INDEX_FILE: undefined,
        // A partial clone would fetch, through a program of its own choice.
        GIT_ALLOW_PROTOCOL: '',
        GIT_NO_LAZY_FETCH: '1',
        GIT_NO_REPLACE_OBJECTS: '1',
        ...env,
      },
      stdin: input ? Buffer.from(input) : 'ignore',
      stderr: 'ignore',
      timeout: TIME_LIMIT_MS,
      windowsHide: true,
    });
    const output = Buffer.from(await new Response(child.stdout).arrayBuffer());
    return (await child.exited) === 0 ? output : undefined;
  };
}

/** The contents that the project's repository holds, which need no copy. */
export class GitBlobs {
  /** The commit whose blobs `holds` has answered for. */
  commit: string | undefined;
  private committed?: Promise<Set<number>>;
  private expected: FileState[] = [];
  private batch = new Map<string, Buffer>();

  constructor(
    private readonly root: string,
    private readonly host: Host,
    /** A bare repository with more blobs, in a store of the first format. */
    private readonly bare: string,
  ) {}

  /** Only HEAD counts: git may collect a blob that is merely staged. */
  async holds(id: string): Promise<boolean> {
    this.committed ??= this.listHead();
    return (await this.committed).has(keyOf(id));
  }

  /** Whether git still has these commits, and so their blobs. */
  async hasCommits(commits: readonly string[]): Promise<boolean> {
    if (commits.length === 0) return true;
    const input = `${commits.join('\n')}\n`;
    const found = await this.git(['cat-file', '--batch-check'], { input });
    return found !== undefined && !found.includes('missing');
  }

  /** Names what is about to be read, in order, so that git starts less often. */
  expect(files: FileState[]): void {
    this.expected = files;
  }

  async read({ id = '' }: FileState): Promise<Buffer | undefined> {
    if (!this.batch.has(id)) {
      const input = `${[id, ...this.after(id)].join('\n')}\n`;
      const all = await this.git(['cat-file', '--batch'], { input });
      this.batch = splitBatch(all);
      if (!this.batch.has(id) && isStored(this.bare)) {
        const env = { GIT_DIR: this.bare, GIT_WORK_TREE: undefined };
        const git = gitIn(this.root, this.root, this.host);
        this.batch = splitBatch(
          await git(['cat-file', '--batch'], { input, env }),
        );
      }
    }
    return this.batch.get(id);
  }

  private readonly git: Git = async (...args) => {
    const top = repositoryRoot(this.root);
    return top ? gitIn(top, this.root, this.host)(...args) : undefined;
  };

  private async listHead(): Promise<Set<number>> {
    const head = await this.git(['rev-parse', 'HEAD']);
    this.commit = head?.toString().trim();
    const tree =
      this.commit && (await this.git(['ls-tree', '-r', this.commit]));
    const keys = new Set<number>();
    // Each line is `<mode> blob <id>\t<path>`.
    for (let at = 0; tree && at < tree.length; at = tree.indexOf(10, at) + 1)
      keys.add(keyOf(tree.toString('latin1', at + 12, at + 25)));
    return keys;
  }

  private after(id: string): string[] {
    const at = this.expected.findIndex((file) => file.id === id);
    const ids: string[] = [];
    let room = BATCH_BYTES;
    for (const file of at < 0 ? [] : this.expected.slice(at + 1)) {
      room -= file.size;
      if (room < 0) break;
      ids.push(file.id ?? '');
    }
    return ids;
  }
}

/** The first 52 bits of an id, since a number takes far less memory than text. */
function keyOf(id: string): number {
  return Number.parseInt(id.slice(0, 13), 16);
}

/** Each is `<id> blob <size>\n<bytes>\n`, or `<id> missing\n`. */
function splitBatch(all: Buffer | undefined): Map<string, Buffer> {
  const blobs = new Map<string, Buffer>();
  for (let at = 0; all && at < all.length; ) {
    const start = all.indexOf('\n', at) + 1;
    const [id = '', , size] = all.toString('latin1', at, start).split(' ');
    if (size) blobs.set(id, all.subarray(start, start + Number(size)));
    at = size ? start + Number(size) + 1 : start;
  }
  return blobs;
}
