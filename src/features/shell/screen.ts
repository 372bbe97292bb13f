import { basename } from 'node:path';
import type { ToolContext } from '../../agent/tool.ts';
import type { Environment } from '../../platform/host.ts';
import { realPath } from '../../platform/paths.ts';
import type { Access } from '../../protocol/access.ts';
import { Mask } from './mask.ts';
import { type SecretFile, SecretFiles } from './secret-files.ts';
import { type Secret, secretsInFile, secretsInVariable } from './secrets.ts';
import { Veil } from './veil.ts';

/** Commands that print from files which they do not name. */
const SWEEPS =
  /\b([ef]?grep|rg|ag|ack|diff|find|xargs|findstr|select-string|git\b.{0,200}\b(log|show|stash|blame|cat-file|whatchanged|format-patch))\b/i;

/** Changes output on its way. Without a chunk, it gives up what it still holds. */
export interface Filter {
  pass(chunk?: Uint8Array): Uint8Array;
}

/**
 * Keeps secrets out of what one turn's commands print. Hiding the files would
 * break tests that load them, make git see them as changed, and need a sandbox.
 */
export class Screen {
  private readonly files: SecretFiles;
  private readonly inVariables: Secret[];
  private last?: { files: SecretFile[][]; secrets: Secret[] };

  constructor(cwd: string, env: Environment) {
    this.files = new SecretFiles(cwd);
    this.inVariables = Object.entries(env).flatMap(([name, value]) =>
      secretsInVariable(name, value),
    );
  }

  async filtersFor(
    run: Extract<Access, { kind: 'run' }>,
    { session, cwd, mayRead }: ToolContext,
  ): Promise<Filter[]> {
    const files = await this.files.read();
    const sweeps = SWEEPS.test(run.command);
    const mayName =
      sweeps || files.some(({ path }) => run.command.includes(basename(path)));
    // Permissions saw these paths in the command, and allowed them.
    const named = mayName ? await session.permissions.namedIn(run) : [];
    const mayShow = (path: string): boolean =>
      named.includes(path) ||
      (named.length > 0 && named.includes(realPath(path))) ||
      mayRead(path);
    const open = files.filter(({ path }) => mayShow(path));
    const guarded = files.filter((file) => !open.includes(file));
    const secrets = this.secretsOf(guarded, open);
    const texts = guarded.map(({ text }) => text);
    return [
      ...(sweeps ? [new Veil(cwd, mayShow, texts)] : []),
      ...(secrets.length > 0 ? [new Mask(secrets)] : []),
    ];
  }

  /** What an open file shows, such as `.env.example`, is no secret. */
  private secretsOf(guarded: SecretFile[], open: SecretFile[]): Secret[] {
    const files = [guarded, open];
    if (this.last && Bun.deepEquals(this.last.files, files))
      return this.last.secrets;
    const all = [...secretsIn(guarded), ...this.inVariables];
    const unique = new Map(all.map((secret) => [keyOf(secret), secret]));
    for (const secret of secretsIn(open)) unique.delete(keyOf(secret));
    this.last = { files, secrets: [...unique.values()] };
    return this.last.secrets;
  }
}

function secretsIn(files: SecretFile[]): Secret[] {
  return files.flatMap(({ text }) => secretsInFile(text));
}

function keyOf({ name = '', value }: Secret): string {
  return `${name}=${value}`;
}
