/**
 * `services/secrets/` knows what is secret, and hides it.
 *
 * - file-names.ts says which files are secret; permissions ask before one is read.
 * - redact.ts hides minicode's own keys, in every tool result and all that is stored.
 * - settings.ts says which headers and variables of a configuration hold a key.
 * - shapes.ts recognises a key in prose, so that no memory keeps one.
 *
 * This file masks the project's own secrets in every tool result. project-files.ts
 * finds its secret files, values.ts takes the values from them, and value-index.ts
 * finds those in a text. A command's output is also filtered as it streams, by
 * value-filter.ts, and line-filter.ts drops secret files' lines from a search.
 */
import { basename, resolve } from 'node:path';
import type { Host } from '../../platform/host.ts';
import { realPath } from '../../platform/paths.ts';
import { LineFilter } from './line-filter.ts';
import {
  type ProjectFolders,
  type SecretFile,
  SecretFiles,
} from './project-files.ts';
import { ValueFilter } from './value-filter.ts';
import { SecretIndex } from './value-index.ts';
import { type Secret, secretsInFile, secretsInVariable } from './values.ts';

/** Commands that print from files which they do not name. */
const SWEEPS =
  /\b([ef]?grep|rg|ag|ack|diff|find|xargs|findstr|select-string|git\b.{0,200}\b(log|show|stash|blame|cat-file|whatchanged|format-patch))\b/i;

/** Changes output on its way. Without a chunk, it gives up what it still holds. */
export interface Filter {
  pass(chunk?: Uint8Array): Uint8Array;
}

/** What permissions say of the files that one call may show. */
export interface Rights {
  /** The paths that it was allowed to read. */
  paths?: readonly string[];
  /** The paths that its command names, which were judged when it was allowed. */
  namedPaths?(): Promise<string[]>;
  mayRead(path: string): boolean;
}

interface Guarded {
  files: SecretFile[];
  secrets: SecretIndex;
  mayShow(path: string): boolean;
}

/**
 * Keeps secrets out of one turn's results. Hiding the files would break tests
 * that load them, make git see them as changed, and need a sandbox.
 */
export class ProjectSecrets {
  private readonly cwd: string;
  private readonly files: SecretFiles;
  private readonly inVariables: Secret[];
  private last?: { files: SecretFile[][]; secrets: SecretIndex };

  constructor(
    folders: ProjectFolders,
    host: Host,
    warn: (text: string) => void,
    earlier?: ProjectSecrets,
  ) {
    this.cwd = folders.cwd;
    this.files = new SecretFiles(folders, host, warn, earlier?.files);
    this.last = earlier?.last;
    this.inVariables = Object.entries(host.commandEnv).flatMap(
      ([name, value]) => secretsInVariable(name, value),
    );
  }

  /** A call may have made a secret file. */
  noteChanged(paths: readonly string[]): void {
    for (const path of paths) this.files.add(resolve(this.cwd, path));
  }

  /** For a command's output, as it streams. */
  async filtersFor(command: string, rights: Rights): Promise<Filter[]> {
    const sweeps = SWEEPS.test(command);
    const { files, secrets, mayShow } = await this.guarded(
      command,
      rights,
      sweeps,
    );
    const texts = files.map(({ text }) => text);
    return [
      ...(sweeps ? [new LineFilter(this.cwd, mayShow, texts)] : []),
      ...(secrets.all.length > 0 ? [new ValueFilter(secrets)] : []),
    ];
  }

  /** For a whole result. `command` is empty if the call ran none. */
  async maskFor(
    command: string,
    rights: Rights,
  ): Promise<(text: string) => string> {
    const { secrets } = await this.guarded(command, rights);
    return (text) => secrets.hideInText(text);
  }

  /** The values that are masked when `text` is shown, in order. */
  async valuesIn(text: string, mayRead: Rights['mayRead']): Promise<string[]> {
    return (await this.guarded('', { mayRead })).secrets.valuesIn(text);
  }

  private async guarded(
    command: string,
    { paths = [], namedPaths, mayRead }: Rights,
    sweeps = false,
  ): Promise<Guarded> {
    const all = await this.files.read();
    const mayName =
      sweeps || all.some(({ path }) => command.includes(basename(path)));
    const named = [
      ...(all.length > 0 ? paths.map(realPath) : []),
      ...((mayName && (await namedPaths?.())) || []),
    ];
    const mayShow = (path: string): boolean =>
      named.includes(path) ||
      (named.length > 0 && named.includes(realPath(path))) ||
      mayRead(path);
    const open = all.filter(({ path }) => mayShow(path));
    const files = all.filter((file) => !open.includes(file));
    return { files, secrets: this.secretsOf(files, open), mayShow };
  }

  /** What an open file shows, such as `.env.example`, is no secret. */
  private secretsOf(guarded: SecretFile[], open: SecretFile[]): SecretIndex {
    const files = [guarded, open];
    if (this.last && Bun.deepEquals(this.last.files, files))
      return this.last.secrets;
    const all = [...secretsIn(guarded), ...this.inVariables];
    const unique = new Map(all.map((secret) => [keyOf(secret), secret]));
    for (const secret of secretsIn(open)) unique.delete(keyOf(secret));
    this.last = { files, secrets: new SecretIndex([...unique.values()]) };
    return this.last.secrets;
  }
}

function secretsIn(files: SecretFile[]): Secret[] {
  return files.flatMap(({ text }) => secretsInFile(text));
}

function keyOf({ name = '', value }: Secret): string {
  return `${name}=${value}`;
}
