import { perSession } from '../../agent/extension.ts';
import type { Session } from '../../agent/session.ts';
import type { ToolContext } from '../../agent/tool.ts';
import { messageOf } from '../../platform/errors.ts';
import type { Host } from '../../platform/host.ts';
import type { Blocked, SandboxReport } from '../../platform/sandbox/index.ts';
import { flagFor } from '../../platform/sandbox/openings.ts';
import type { SessionSandbox } from '../../platform/sandbox/session-sandbox.ts';
import type { Opening } from '../../protocol/access.ts';
import type { Job } from './job.ts';
import { READ_ONLY_NOTE } from './read-only.ts';

export const LAST_RESORT =
  'If nothing narrower will do, retry with unsandboxed: true, which asks the user.';
const REOPENED = 'The user has allowed it now: run the command again.';
const NO_NETWORK = `The sandbox has no direct network. Only programs that use $HTTPS_PROXY reach hosts, once the user allows them (--allow-host). ${LAST_RESORT}`;
const LOOKS_OFFLINE =
  /network is unreachable|could(?: not|n't) resolve|name resolution|\b(?:ENETUNREACH|EAI_AGAIN|ENOTFOUND)\b/i;
/** A command that ends well and prints none of this needs no explaining. */
const MAY_NAME_PATH =
  /[/~]|\$\{?HOME|\.git|\.claude|\.minicode|denied|permitted|read-only/i;
const MAX_NAMED = 5;

/** Why each opening stayed shut. The user is not asked about it again in the same turn. */
const refusalsOf = perSession(() => new WeakMap<object, Map<string, string>>());

/** Offers the openings that one call needs, and tells the model what the sandbox did to it. */
export class SandboxNotes {
  readonly #sandbox: SessionSandbox | undefined;
  readonly #refusals: Map<string, string>;

  constructor(
    private readonly job: Job,
    private readonly context: ToolContext,
    private readonly host: Host,
  ) {
    const { root, permissions } = context.session;
    this.#sandbox = job.isReadOnly
      ? undefined
      : host.sandbox.of(permissions.sandboxScope);
    this.#refusals = refusalsOf(root).getOrInsert(root.turn ?? this, new Map());
  }

  async attend<T>(work: () => Promise<T>): Promise<T> {
    const leave = this.job.sandboxed
      ? await this.#sandbox?.attend(
          async (opening, via) =>
            (await this.#offer(opening, via)) === REOPENED,
        )
      : undefined;
    try {
      return await work();
    } finally {
      await leave?.();
    }
  }

  async about(output: string): Promise<string[]> {
    const { job, context } = this;
    if (job.isReadOnly && job.exitCode) return [READ_ONLY_NOTE];
    const sandbox = this.#sandbox;
    if (!sandbox) return [];
    const report = await sandbox.report();
    const notes = announceChanges(report, context.session);
    for (const blocked of report.blocked.slice(0, MAX_NAMED))
      notes.push(await this.#explain(blocked));
    for (const port of report.unforwarded) {
      notes.push(
        `Port ${port} is kept for another program outside the sandbox, so only commands reach this server. For a browser or WebFetch, use another port.`,
      );
    }
    if (!job.sandboxed) return notes;
    const failed = job.exitCode !== undefined && !job.succeeded;
    if (
      report.blocked.length === 0 &&
      ((failed && report.triedToLeave) || LOOKS_OFFLINE.test(output))
    )
      notes.push(NO_NETWORK);
    const text = `${job.command}\n${output}`;
    for (const [, port] of failed
      ? text.matchAll(/(?:localhost|127\.0\.0\.1):(\d+)/g)
      : []) {
      const opening: Opening = { type: 'port', value: String(port) };
      if (await sandbox.withholds(Number(port)))
        notes.push(await this.#explain({ opening, state: 'reserved' }));
    }
    if (report.blocked.length === 0 && (failed || MAY_NAME_PATH.test(text))) {
      const { explainPaths } = await import('./blocked-paths.ts');
      const offer = (opening: Opening): Promise<string> => this.#offer(opening);
      notes.push(
        ...(await explainPaths({
          sandbox,
          host: this.host,
          session: context.session,
          job,
          output,
          failed,
          offer,
        })),
      );
    }
    return [...new Set(notes)];
  }

  async #explain({ opening, via, state }: Blocked): Promise<string> {
    const { type, value } = opening;
    const target = type === 'port' ? `port ${value} of this computer` : value;
    const start = `The sandbox blocked a connection to ${via ? `${via}, which leads to ${target}` : target}.`;
    if (state === 'opened') return `${start} ${REOPENED}`;
    if (state === 'unasked' || state === 'refused')
      return `${start} ${await this.#offer(opening, via)}`;
    return state === 'reserved'
      ? `${start} minicode uses that port itself, so it opens only with ${flagFor(opening)}.`
      : `${start} A deny rule or the policy forbids it.`;
  }

  /** Resolves to what the model is told of the answer. */
  async #offer(opening: Opening, via?: string): Promise<string> {
    const key = flagFor(opening);
    const refusal = this.#refusals.get(key);
    if (refusal) return refusal;
    const { granted } = this.context.session.permissions;
    if (granted.openings.some((one) => flagFor(one) === key)) return REOPENED;
    try {
      await this.job.withoutLimit(() =>
        this.context.permit({ kind: 'open', opening, via }),
      );
      return REOPENED;
    } catch (error) {
      this.#refusals.set(key, messageOf(error));
      return messageOf(error);
    }
  }
}

/** Tells the user of changes to guarded files, and returns what the model should know of them. */
export function announceChanges(
  { undone, kept }: SandboxReport,
  session: Session,
): string[] {
  const list = (paths: string[]): string => {
    const more = paths.length - MAX_NAMED;
    return (
      paths.slice(0, MAX_NAMED).join(', ') +
      (more > 0 ? ` and ${more} more` : '')
    );
  };
  if (kept.length > 0) {
    session.notify(
      'warning',
      `Settings changed while a background command ran (${list(kept)}). If that was not you, read them before you trust them again.`,
    );
  }
  if (undone.length === 0) return [];
  const text = `The sandbox undid changes to protected files (${list(undone)}). Copies are in ${session.outputDir}/undone.`;
  session.notify('warning', text);
  return [
    `${text} To change them, retry with unsandboxed: true, which asks the user.`,
  ];
}
