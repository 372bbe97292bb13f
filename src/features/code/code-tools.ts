import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { perSession } from '../../agent/extension.ts';
import { isOwnCall } from '../../agent/pipeline.ts';
import { maskText } from '../../agent/secrets.ts';
import type { Session } from '../../agent/session.ts';
import type { Host } from '../../platform/host.ts';
import { decodeText } from '../../platform/text.ts';
import type { Access } from '../../protocol/access.ts';
import {
  callsOf,
  type ToolCall,
  type ToolMessage,
} from '../../protocol/message.ts';
import { Formatters } from '../../services/code/formatters.ts';
import { MAX_SOURCE_BYTES } from '../../services/code/languages.ts';
import { toolProject } from '../../services/code/launcher.ts';
import { stampOf } from '../../services/code/source-files.ts';
import type { Config } from '../../services/config/index.ts';
import { serverSpecs, unknownNames } from '../../services/lsp/catalogue.ts';
import { describeStatus, ServerPool } from '../../services/lsp/pool.ts';
import { ErrorReports } from './error-reports.ts';
import { formatFiles } from './format.ts';
import { LspTool } from './lsp-tool.ts';

/** How long an edit's result waits for its errors. Later ones come with a later step. */
const EDIT_WAIT_MS = 1000;
/** What git brings, such as another branch's files, is not the model's to format. */
const RUNS_GIT = /(?<![\w.-])git\s/;

/** What the sessions in one working folder share. */
interface ProjectTools {
  pool: ServerPool;
  formatters: Formatters;
  sessions: Set<Session>;
}

/** The language servers and formatters of every open project. */
export class CodeTools {
  readonly lsp = new LspTool((session) => this.#projectOf(session).pool);
  readonly #projects = new Map<string, ProjectTools>();
  readonly #reportsOf = perSession(
    (session) => new ErrorReports(this.#projectOf(session).pool, session),
  );
  readonly #unformattedOf = perSession(() => new Set<string>());
  /** By root session: what a file held when this turn last looked, or null if it was absent. */
  readonly #textsOf = perSession(() => new Map<string, string | null>());
  readonly #warnedOf = perSession(() => new Set<string>());

  constructor(
    private readonly host: Host,
    private readonly config: Config,
  ) {}

  /** Keeps the text of files that are written, as the start of their next change. */
  async remember(changes: readonly Access[], session: Session): Promise<void> {
    for (const change of changes)
      if (change.kind === 'write' && this.#isServed(change.path, session))
        await this.#rememberFile(change.path, session);
  }

  async afterTool(
    call: ToolCall,
    result: ToolMessage,
    session: Session,
  ): Promise<string | undefined> {
    const paths = (result.changed ?? []).map((name) =>
      resolve(session.cwd, name),
    );
    const reports = this.#reportsOf(session);
    const served = this.#servedAmong(paths, session);
    if (reports.admits(served.length))
      for (const path of served) {
        const earlier = await this.#earlierText(path, session);
        if (earlier !== undefined) reports.add(path, earlier);
        await this.#rememberFile(path, session);
      }
    const isModels = !isOwnCall(call) || call.name !== 'Bash';
    if (
      this.config.get((all) => all.format) &&
      isModels &&
      !RUNS_GIT.test(String(call.input.command))
    )
      for (const path of paths) this.#unformattedOf(session).add(path);
    // A call that is part of another, or of a run of edits, may leave the code half-changed.
    const isPart = isOwnCall(call) && session.turn?.prompts.length !== 0;
    if (isPart || editFollows(call, session)) return undefined;
    return this.#finishChanges(
      session,
      isOwnCall(call) ? undefined : EDIT_WAIT_MS,
    );
  }

  /** For a reply whose last call did not run, and for errors that came late. */
  async afterStep(session: Session): Promise<string | undefined> {
    return masked(await this.#finishChanges(session, EDIT_WAIT_MS), session);
  }

  async beforeStop(session: Session): Promise<string | undefined> {
    return masked(await this.#finishChanges(session, Infinity), session);
  }

  endTurn(session: Session): void {
    this.#textsOf(session).clear();
    this.#unformattedOf(session).clear();
    this.#reportsOf(session).clear();
  }

  async endSession(session: Session): Promise<void> {
    if (session.parent) {
      // What a child broke in a worktree of its own is not in the parent's files.
      if (session.cwd === session.parent.cwd && this.#projects.has(session.cwd))
        this.#reportsOf(session).handOver(this.#reportsOf(session.parent));
      return;
    }
    // Its children may have worked in other folders.
    for (const [cwd, project] of this.#projects) {
      project.sessions.delete(session);
      if (project.sessions.size > 0) continue;
      this.#projects.delete(cwd);
      await closeProject(project);
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.#projects.values().map(closeProject));
  }

  /** `/lsp`. */
  async command(args: string, session: Session): Promise<string> {
    if (args && args !== 'restart')
      throw new Error('Use /lsp, or /lsp restart.');
    const { pool } = this.#projectOf(session);
    if (
      this.config.get((all) => all.lsp) === false ||
      session.permissions.hides('LSP')
    )
      return 'Language servers are turned off.';
    if (args) await pool.restart();
    const lines = (await pool.status()).map(
      (one) => `${one.name} ${describeStatus(one)}`,
    );
    return lines.join('\n') || 'No language server was found.';
  }

  /** Formats what has changed, and has it checked. Without `waitMs`, nobody is there to be told. */
  async #finishChanges(
    session: Session,
    waitMs: number | undefined,
  ): Promise<string | undefined> {
    const { pool, formatters } = this.#projectOf(session);
    const unformatted = this.#unformattedOf(session);
    const paths = [...unformatted];
    unformatted.clear();
    const formatted = await formatFiles(paths, formatters, session, (text) => {
      const warned = this.#warnedOf(session.root);
      if (!warned.has(text)) session.notify('warning', text);
      warned.add(text);
    });
    const errors = waitMs && (await this.#reportsOf(session).collect(waitMs));
    for (const text of pool.takeFailures()) session.notify('warning', text);
    return [formatted, errors].filter(Boolean).join('\n') || undefined;
  }

  #isServed(path: string, session: Session): boolean {
    return this.#servedAmong([path], session).length > 0;
  }

  #servedAmong(paths: string[], session: Session): string[] {
    const { permissions } = session;
    if (permissions.hides('LSP')) return [];
    const { pool } = this.#projectOf(session);
    const kinds = Map.groupBy(paths, (path) =>
      path.replace(/[^\\/]*(?=\.\w+$)/, ''),
    );
    return [...kinds.values()]
      .filter(([first = '']) => pool.serverKey(first))
      .flat()
      .filter((path) => permissions.mayRead(path));
  }

  async #rememberFile(path: string, { root }: Session): Promise<void> {
    const file = Bun.file(path);
    // Reading a named pipe would never end.
    const fits = stampOf(path) && file.size <= MAX_SOURCE_BYTES;
    const bytes = fits ? await file.bytes().catch(() => undefined) : undefined;
    const text = existsSync(path) ? await this.#decode(bytes) : null;
    if (text === undefined) this.#textsOf(root).delete(path);
    else this.#textsOf(root).set(path, text);
  }

  /** A command does not say beforehand what it will change, so checkpoints are asked. */
  async #earlierText(
    path: string,
    { root }: Session,
  ): Promise<string | null | undefined> {
    const known = this.#textsOf(root).get(path);
    if (known !== undefined) return known;
    const keeper = root.setup.extensions.find((one) => one.contentBeforeTurn);
    return this.#decode(await keeper?.contentBeforeTurn?.(path, root));
  }

  async #decode(
    bytes: Uint8Array | null | undefined,
  ): Promise<string | null | undefined> {
    if (!bytes) return bytes;
    if (bytes.length > MAX_SOURCE_BYTES) return undefined;
    return (await decodeText(bytes, this.host.encoding)).text;
  }

  #projectOf({ cwd, root }: Session): ProjectTools {
    const { host, config } = this;
    const tools = this.#projects.getOrInsertComputed(cwd, () => {
      const layers = config.layers.map(({ settings }) => settings.lsp);
      for (const name of unknownNames(layers))
        root.notify(
          'warning',
          `"lsp" turns off ${name}, but no server has that name. /lsp shows the names.`,
        );
      const project = toolProject(host, cwd, config);
      return {
        pool: new ServerPool(serverSpecs(layers), project),
        formatters: new Formatters(project),
        sessions: new Set(),
      };
    });
    tools.sessions.add(root);
    return tools;
  }
}

/** An error or a diff may quote a secret, and the pipeline masks only what joins a tool's result. */
async function masked(
  text: string | undefined,
  session: Session,
): Promise<string | undefined> {
  if (!text) return undefined;
  return session.setup.redact(await maskText(session, text));
}

async function closeProject({ pool, formatters }: ProjectTools): Promise<void> {
  await Promise.all([pool.close(), formatters.close()]);
}

/** Whether the reply that made `call` goes on with another change of a file. */
function editFollows(call: ToolCall, { log }: Session): boolean {
  const reply = log.messages.findLast(({ role }) => role === 'assistant');
  const calls = reply?.role === 'assistant' ? callsOf(reply) : [];
  const at = calls.findIndex(({ id }) => id === call.id);
  const next = at < 0 ? undefined : calls[at + 1];
  return /edit|write|patch|replace/i.test(
    String(next?.input.name ?? next?.name),
  );
}
