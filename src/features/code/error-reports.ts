import type { Session } from '../../agent/session.ts';
import { messageOf } from '../../platform/errors.ts';
import { shortPath } from '../../platform/paths.ts';
import { plural } from '../../protocol/words.ts';
import { stampOf } from '../../services/code/source-files.ts';
import { clipWords } from '../../services/code/strings.ts';
import type { CodeError, NewErrors } from '../../services/lsp/new-errors.ts';
import type { ServerPool } from '../../services/lsp/pool.ts';

const MAX_SHOWN = 10;
const MAX_NAMED_FILES = 5;
const MAX_MESSAGE_CHARS = 240;
/** A change of more files, such as a switch of branches, is for the compiler to check. */
const MAX_CHANGED_FILES = 200;
/** After this long at the end of a turn, the user is told what it waits for. */
const NOTICE_MS = 3000;

/** One server's look at some changed files. */
interface ErrorCheck {
  /** What each held before: null if it did not exist. */
  earlier: Map<string, string | null>;
  /** The findings hold only while these files stay as they are. */
  stamps: Map<string, string | undefined>;
  done: Promise<void>;
  findings?: NewErrors & { server: string };
  isOver?: boolean;
}

/** A session's changes that are still to be checked, and the errors that it has yet to hear. */
export class ErrorReports {
  #changes = new Map<string, string | null>();
  readonly #checks = new Set<ErrorCheck>();
  #notes: string[] = [];

  constructor(
    private readonly pool: ServerPool,
    private readonly session: Session,
  ) {}

  /** Whether so many changed files can be checked. If not, the model is told. */
  admits(count: number): boolean {
    if (count <= MAX_CHANGED_FILES) return true;
    this.#notes.push(
      `[${count} changed files are too many to check for errors.]`,
    );
    return false;
  }

  add(path: string, earlier: string | null): void {
    this.#changes.getOrInsert(path, earlier);
  }

  /**
   * Starts checking the changes, and waits for them up to `waitMs`. Checks that
   * were slow before are waited for only if `waitMs` is infinite.
   */
  async collect(waitMs: number): Promise<string | undefined> {
    const isFinal = waitMs === Infinity;
    const signal = this.session.turn?.signal;
    do {
      this.#retryOutdated();
      const started = this.#startChecks();
      await this.#wait(isFinal ? [...this.#checks] : started, waitMs);
      this.#retryOutdated();
    } while (isFinal && this.#changes.size > 0 && !signal?.aborted);
    const notes = this.#notes.splice(0);
    for (const check of this.#checks) {
      if (!check.isOver) continue;
      this.#checks.delete(check);
      const { findings } = check;
      if (!findings?.errors.length) continue;
      const { cwd } = this.session;
      notes.push(describe(findings, cwd));
      // Front ends hide notes, and the user should see why the model goes on.
      this.session.notify(
        'info',
        `${findings.server} found ${plural(findings.errors.length, 'new error')}, in ${filesOf(findings.errors, cwd)}.`,
      );
    }
    return notes.join('\n') || undefined;
  }

  /** A child has ended, so its parent hears what it did not. */
  handOver(parent: ErrorReports): void {
    for (const check of this.#checks) parent.#checks.add(check);
    for (const [path, earlier] of this.#changes) parent.add(path, earlier);
  }

  /** A turn that was cut short may be undone, so the next starts afresh. */
  clear(): void {
    this.#changes.clear();
    this.#checks.clear();
    this.#notes = [];
  }

  /** A later edit may have fixed what a check found, so both changes are checked as one. */
  #retryOutdated(): void {
    for (const check of this.#checks) {
      if ([...check.stamps].every(([path, stamp]) => stampOf(path) === stamp))
        continue;
      this.#checks.delete(check);
      check.isOver = true;
      if (check.findings?.errors.length === 0) continue;
      this.#changes = new Map([...this.#changes, ...check.earlier]);
    }
  }

  #startChecks(): ErrorCheck[] {
    const groups = Map.groupBy(this.#changes, ([path]) =>
      this.pool.serverKey(path),
    );
    this.#changes = new Map();
    groups.delete(undefined);
    return [...groups.values()].map((changes) => {
      const stamps = new Map(changes.map(([path]) => [path, stampOf(path)]));
      const check = { earlier: new Map(changes), stamps } as ErrorCheck;
      check.done = this.#run(check).finally(() => {
        check.isOver = true;
      });
      this.#checks.add(check);
      return check;
    });
  }

  async #run(check: ErrorCheck): Promise<void> {
    const [path = ''] = check.earlier.keys();
    const client = await this.pool.clientFor(path).catch(() => undefined);
    const { findNewErrors } = await import('../../services/lsp/new-errors.ts');
    await client
      ?.exclusive(async () => {
        if (check.isOver) return;
        const findings = await findNewErrors(client, check.earlier, (one) =>
          this.session.permissions.mayRead(one),
        );
        check.findings = { ...findings, server: client.spec.name };
        for (const [file, stamp] of findings.stamps)
          check.stamps.getOrInsert(file, stamp);
      })
      .catch((error) =>
        client.process.fail(`could not check for errors (${messageOf(error)})`),
      );
  }

  async #wait(checks: ErrorCheck[], waitMs: number): Promise<void> {
    const signal = this.session.turn?.signal;
    if (checks.every(({ isOver }) => isOver) || signal?.aborted) return;
    const { promise, resolve } = Promise.withResolvers<unknown>();
    const timer =
      waitMs === Infinity
        ? setTimeout(
            () =>
              this.session.notify(
                'info',
                'Waiting for the language server to check the changes.',
              ),
            NOTICE_MS,
          )
        : setTimeout(resolve, waitMs);
    signal?.addEventListener('abort', resolve);
    await Promise.race([promise, Promise.all(checks.map(({ done }) => done))]);
    signal?.removeEventListener('abort', resolve);
    clearTimeout(timer);
  }
}

function describe(
  { errors, unchecked, server }: NewErrors & { server: string },
  cwd: string,
): string {
  const more =
    unchecked > 0
      ? `\n[${plural(unchecked, 'more file')} may be affected, and went unchecked.]`
      : '';
  return `Your changes caused ${plural(errors.length, 'new error')} (${server}):\n${listErrors(errors, cwd, MAX_SHOWN)}${more}`;
}

/** At most `most` lines and a count of the rest. Every file gets a line before any gets two. */
export function listErrors(
  errors: CodeError[],
  cwd: string,
  most: number,
): string {
  const files = [...Map.groupBy(errors, ({ path }) => path).values()];
  const shown = new Set(
    files
      .flatMap((all) => all.map((error, at) => ({ error, at })))
      .sort((a, b) => a.at - b.at)
      .slice(0, most)
      .map(({ error }) => error),
  );
  const lines = errors
    .filter((error) => shown.has(error))
    .map(
      ({ path, line, message }) =>
        `${shortPath(path, cwd)}:${line}: ${clipWords(message, MAX_MESSAGE_CHARS)}`,
    );
  const rest = errors.filter((error) => !shown.has(error));
  return [
    ...lines,
    ...(rest.length > 0
      ? [`[${rest.length} more, in ${filesOf(rest, cwd)}]`]
      : []),
  ].join('\n');
}

function filesOf(errors: CodeError[], cwd: string): string {
  const names = [...new Set(errors.map(({ path }) => shortPath(path, cwd)))];
  const others = names.length - MAX_NAMED_FILES;
  return (
    names.slice(0, MAX_NAMED_FILES).join(', ') +
    (others > 0 ? ` and ${plural(others, 'other file')}` : '')
  );
}
