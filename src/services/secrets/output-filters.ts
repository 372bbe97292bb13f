/**
 * `services/secrets/` knows what is secret, and hides it.
 *
 * - file-names.ts says which files are secret; permissions ask before one is read.
 * - redact.ts hides minicode's own keys, in every tool result and all that is stored.
 * - settings.ts says which headers and variables of a configuration hold a key.
 * - shapes.ts recognises a key in prose, so that no memory keeps one.
 *
 * This file filters a command's output as it streams. project-files.ts finds the
 * project's secret files, and values.ts takes the values from them. Then
 * line-filter.ts drops those files' lines from a search, and value-filter.ts
 * hides the values, which value-index.ts finds in one pass.
 */
import { basename } from 'node:path';
import type { Host } from '../../platform/host.ts';
import { realPath } from '../../platform/paths.ts';
import { LineFilter } from './line-filter.ts';
import { type SecretFile, SecretFiles } from './project-files.ts';
import { ValueFilter } from './value-filter.ts';
import { SecretIndex } from './value-index.ts';
import { type Secret, secretsInFile, secretsInVariable } from './values.ts';

/** Commands that print from files which they do not name. */
const SWEEPS =
  /\b([ef]?grep|rg|ag|ack|diff|find|xargs|findstr|select-string|git\b.{0,200}\b(log|show|stash|blame|cat-file|whatchanged|format-patch))\b/i;
/** Sweeps whose output does not tell which file a line is from. */
const NAMELESS =
  /grep\b[^|]{0,200}\s-[a-zA-Z]*h|\brg\b[^|]{0,200}\s-[a-zA-Z]*I|--no-filename|\bxargs\b|-exec\b/;
/** Past this, a file's whole lines are still hidden in a sweep, but not its values. */
const PARSED_BYTES = 256 * 1024;
const SWEPT_BYTES = 16 << 20;

/** Changes output on its way. Without a chunk, it gives up what it still holds. */
export interface Filter {
  pass(chunk?: Uint8Array): Uint8Array;
}

/** What permissions say of the files that one command may show. */
export interface CommandRights {
  /** The paths that the command names, which were judged when it was allowed. */
  namedPaths(): Promise<string[]>;
  mayRead(path: string): boolean;
  signal: AbortSignal;
}

/**
 * Keeps secrets out of what one turn's commands print. Hiding the files would
 * break tests that load them, make git see them as changed, and need a sandbox.
 */
export class OutputFilters {
  private readonly files: SecretFiles;
  private readonly inVariables: Secret[];
  private last?: { files: SecretFile[][]; secrets: SecretIndex };

  constructor(
    private readonly cwd: string,
    private readonly host: Host,
  ) {
    this.files = new SecretFiles(cwd);
    this.inVariables = Object.entries(host.commandEnv).flatMap(
      ([name, value]) => secretsInVariable(name, value),
    );
  }

  async filtersFor(
    command: string,
    { namedPaths, mayRead, signal }: CommandRights,
  ): Promise<Filter[]> {
    const sweeps = SWEEPS.test(command);
    if (NAMELESS.test(command)) await this.files.findAll(this.host, signal);
    const files = await this.files.read(sweeps ? SWEPT_BYTES : PARSED_BYTES);
    const mayName =
      sweeps || files.some(({ path }) => command.includes(basename(path)));
    const named = mayName ? await namedPaths() : [];
    const mayShow = (path: string): boolean =>
      named.includes(path) ||
      (named.length > 0 && named.includes(realPath(path))) ||
      mayRead(path);
    const open = files.filter(({ path }) => mayShow(path));
    const guarded = files.filter((file) => !open.includes(file));
    const secrets = this.secretsOf(guarded, open);
    const texts = guarded.map(({ text }) => text);
    return [
      ...(sweeps ? [new LineFilter(this.cwd, mayShow, texts)] : []),
      ...(secrets.all.length > 0 ? [new ValueFilter(secrets)] : []),
    ];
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
  return files.flatMap(({ text }) =>
    secretsInFile(text.slice(0, PARSED_BYTES)),
  );
}

function keyOf({ name = '', value }: Secret): string {
  return `${name}=${value}`;
}
