import { basename } from 'node:path';
import type {
  ConfigurationParams,
  Diagnostic,
  InitializeParams,
  InitializeResult,
  PublishDiagnosticsParams,
  RegistrationParams,
} from 'vscode-languageserver-protocol';
import type { Host } from '../../platform/host.ts';
import { Queue } from '../../platform/queue.ts';
import { readTextFile } from '../../platform/text.ts';
import { MAX_SOURCE_BYTES } from '../code/languages.ts';
import {
  findMentions,
  listSources,
  namesFor,
  type SourceSearch,
  stampOf,
} from '../code/source-files.ts';
import { languageIdOf, type ServerSpec } from './catalogue.ts';
import { connect, type LspConnection, type StartServer } from './connection.ts';
import { pathOf, uriOf } from './positions.ts';
import type { ServerProcess } from './process.ts';
import { connectTsserver, tsserverErrors } from './tsserver.ts';

/** Files' texts by absolute path. */
export type Texts = ReadonlyMap<string, string>;

const DEFAULT_MAX_OPEN = 200;
/** A server that pushes errors with no version may follow a first report with a fuller one. */
const SETTLE_MS = 300;
/** Some servers push nothing for a file whose errors stay the same. */
const QUIET_MS = 2000;
const SILENT_MS = 10_000;
const POLL_MS = 10;
const PARALLEL_REQUESTS = 8;
/** How long a question waits for an index that is still being built. */
const INDEX_MS = 60_000;
const NO_PROJECT =
  'could not load the project offline. Build and test it once, so that its dependencies and output folders are here';
const FILE_EVENT = { created: 1, changed: 2, deleted: 3 };

const CAPABILITIES: InitializeParams['capabilities'] = {
  workspace: {
    configuration: true,
    workspaceFolders: true,
    didChangeWatchedFiles: { dynamicRegistration: true },
    workspaceEdit: {
      documentChanges: true,
      resourceOperations: ['create', 'rename', 'delete'],
    },
  },
  textDocument: {
    // Without `relatedInformation`, clangd puts its notes into each message.
    publishDiagnostics: { versionSupport: true, relatedInformation: true },
    diagnostic: { dynamicRegistration: true },
    hover: { contentFormat: ['markdown', 'plaintext'] },
    rename: {},
    references: {},
    definition: {},
  },
  window: { workDoneProgress: true },
  experimental: { serverStatusNotification: true },
};

interface Document {
  text: string;
  version: number;
  /** The last errors that the server pushed, and when. */
  pushed?: PublishDiagnosticsParams & { at: number };
}

/** One running language server, and what it has been told of the project. */
export class Client {
  readonly maxOpen: number;
  readonly #connection: LspConnection;
  readonly #queue = new Queue();
  readonly #open = new Map<string, Document>();
  /** The tokens of the work that the server says it is doing. */
  readonly #working = new Set<unknown>();
  #stamps: Map<string, string | undefined> | undefined;
  #version = 0;
  #pulls = false;
  #isReady: boolean;

  constructor(
    readonly spec: ServerSpec,
    readonly root: string,
    private readonly host: Host,
    start: StartServer,
  ) {
    this.maxOpen = spec.maxOpen ?? DEFAULT_MAX_OPEN;
    this.#isReady = !spec.announcesReady;
    this.#connection =
      spec.tsserver === 'only'
        ? connectTsserver(start)
        : connect(start, (method, params) => this.#take(method, params));
  }

  get process(): ServerProcess {
    return this.#connection.process;
  }

  async initialize(firstFile: string): Promise<void> {
    await this.#reportDiskChanges();
    const { capabilities } = await this.request<InitializeResult>(
      'initialize',
      {
        // In a sandbox, minicode's id would name another process, or none.
        processId: null,
        clientInfo: { name: 'minicode' },
        rootUri: uriOf(this.root),
        workspaceFolders: this.#folders(),
        capabilities: CAPABILITIES,
        initializationOptions:
          this.spec.initializationOptions ??
          this.spec.optionsFor?.(this.root, firstFile),
      } satisfies InitializeParams,
    );
    this.#pulls ||= Boolean(capabilities.diagnosticProvider);
    this.#connection.notify('initialized', {});
    const { settings } = this.spec;
    if (settings)
      this.#connection.notify('workspace/didChangeConfiguration', { settings });
  }

  /**
   * Runs one job at a time, since a job may show the server texts that are not
   * on disk. The server first hears of what has changed there.
   */
  exclusive<T>(job: () => Promise<T>): Promise<T> {
    return this.#queue.add(async () => {
      await this.#reportDiskChanges();
      await this.#until(() => this.#isReady);
      return job();
    });
  }

  request<T>(method: string, params: object): Promise<T> {
    return this.#connection.request(method, params);
  }

  /** Makes exactly these files open, with these texts in place of those on disk. */
  show(texts: Texts): void {
    for (const [path, text] of texts)
      if (this.#open.get(path)?.text !== text) this.#send(path, text);
    // Closing comes last, as a server drops a project when its last file closes.
    for (const path of this.#open.keys())
      if (!texts.has(path)) this.#close(path);
  }

  /**
   * The errors, and not the warnings, of files that are open. A file that the
   * server refuses, as gopls does one outside any package, goes to `onRefusal`.
   */
  async errorsIn(
    paths: readonly string[],
    onRefusal: (error: unknown) => void = () => {},
  ): Promise<Map<string, Diagnostic[]>> {
    if (!this.#pulls && !this.spec.tsserver) await this.#awaitPushes(paths);
    const errors = new Map(paths.map((path) => [path, [] as Diagnostic[]]));
    const left = paths.values();
    const work = async (): Promise<void> => {
      for (const path of left) {
        const all = await this.#diagnosticsOf(path).catch((error) => {
          if (this.process.failure) throw error;
          onRefusal(error);
          return [];
        });
        errors.set(
          path,
          all.filter(({ severity = 1 }) => severity === 1),
        );
      }
    };
    await Promise.all(Array.from({ length: PARALLEL_REQUESTS }, work));
    return errors;
  }

  /** Waits until answers are whole. jdtls may have no project, and clangd answers before it has read all. */
  async settle(): Promise<void> {
    const paths = [...this.#open.keys()];
    if (this.spec.withoutProject) await this.errorsIn(paths.slice(0, 1));
    if (!this.spec.reopens) return;
    await this.errorsIn(paths);
    const end = performance.now() + INDEX_MS;
    while (this.#working.size > 0 && performance.now() < end)
      await this.process.watch(Bun.sleep(POLL_MS));
  }

  /** The texts on disk of those of `paths` that can be read. */
  async read(paths: Iterable<string>): Promise<Map<string, string>> {
    const texts = new Map<string, string>();
    for (const path of paths) {
      if (!stampOf(path) || Bun.file(path).size > MAX_SOURCE_BYTES) continue;
      const text = await readTextFile(path, this.host.encoding).catch(
        () => undefined,
      );
      if (text !== undefined) texts.set(path, text);
    }
    return texts;
  }

  /** The server's source files that hold any of `words`. */
  mentions(words: readonly string[]): Promise<Map<string, Set<string>>> {
    return findMentions(this.#search([]), words);
  }

  #search(more: string[]): SourceSearch {
    return {
      host: this.host,
      folder: this.root,
      names: [...namesFor(this.spec.extensions), ...more],
      signal: new AbortController().signal,
    };
  }

  /** Servers leave watching to their client, and the user, git and undo change files too. */
  async #reportDiskChanges(): Promise<void> {
    const paths = await listSources(this.#search(this.spec.projectFiles ?? []));
    const before = this.#stamps;
    const now = new Map<string, string | undefined>();
    for (const path of paths) {
      now.set(path, stampOf(path));
      if (now.size % 2000 === 0) await new Promise(setImmediate);
    }
    this.#stamps = now;
    if (!before) return;
    const changed = [...new Set([...before.keys(), ...paths])].filter(
      (path) => before.get(path) !== now.get(path),
    );
    for (const [path, text] of await this.read(
      changed.filter((one) => this.#open.has(one)),
    ))
      this.#send(path, text);
    const changes = changed.map((path) => {
      if (!now.has(path) && this.#open.has(path)) this.#close(path);
      const kind = before.has(path) ? 'changed' : 'created';
      return {
        uri: uriOf(path),
        type: FILE_EVENT[now.has(path) ? kind : 'deleted'],
      };
    });
    if (changes.length > 0)
      this.#connection.notify('workspace/didChangeWatchedFiles', { changes });
  }

  #send(path: string, text: string): void {
    const known = this.#open.get(path);
    const textDocument = { uri: uriOf(path), version: ++this.#version };
    this.#open.set(path, { ...known, text, version: this.#version });
    if (known) {
      const contentChanges = [{ text }];
      this.#connection.notify('textDocument/didChange', {
        textDocument,
        contentChanges,
      });
    } else {
      const languageId = languageIdOf(path, this.spec);
      this.#connection.notify('textDocument/didOpen', {
        textDocument: { ...textDocument, languageId, text },
      });
    }
  }

  #close(path: string): void {
    this.#open.delete(path);
    this.#connection.notify('textDocument/didClose', {
      textDocument: { uri: uriOf(path) },
    });
  }

  async #diagnosticsOf(path: string): Promise<Diagnostic[]> {
    if (this.spec.tsserver) return tsserverErrors(this.#connection, path);
    if (!this.#pulls) return this.#open.get(path)?.pushed?.diagnostics ?? [];
    const report = await this.request<{ items?: Diagnostic[] } | null>(
      'textDocument/diagnostic',
      { textDocument: { uri: uriOf(path) } },
    );
    return report?.items ?? [];
  }

  /** Sends each file anew, which makes the server check it, and waits for the reports. */
  async #awaitPushes(paths: readonly string[]): Promise<void> {
    const sentAt = performance.now();
    for (const path of paths) {
      const text = this.#open.get(path)?.text ?? '';
      if (this.spec.reopens) this.#close(path);
      this.#send(path, text);
    }
    await this.#until(() => {
      // A server may say only now that it answers requests for errors.
      if (this.#pulls) return true;
      const reports = paths.flatMap((path) => {
        const { pushed, version } = this.#open.get(path) ?? {};
        const isFresh =
          pushed &&
          pushed.at > sentAt &&
          (pushed.version ?? version) === version;
        return isFresh ? pushed : [];
      });
      const quiet =
        performance.now() - Math.max(sentAt, ...reports.map(({ at }) => at));
      const hasVersions = reports.every(({ version }) => version != null);
      if (reports.length === paths.length)
        return hasVersions || quiet > SETTLE_MS;
      if (this.#working.size > 0 || this.spec.reopens) return false;
      return quiet > (reports.length > 0 ? QUIET_MS : SILENT_MS);
    });
    const [first] = paths;
    if (!first || this.#pulls) return;
    if ((this.#open.get(first)?.pushed?.at ?? 0) > sentAt) return;
    if (this.spec.withoutProject) this.process.fail(NO_PROJECT);
    // Silence means no errors only if the server still answers, if only with a refusal.
    await this.request('textDocument/hover', {
      textDocument: { uri: uriOf(first) },
      position: { line: 0, character: 0 },
    }).catch(() => this.process.watch(Promise.resolve()));
  }

  #until(holds: () => boolean): Promise<void> {
    const poll = async (): Promise<void> => {
      while (!holds() && !this.process.failure) await Bun.sleep(POLL_MS);
    };
    return this.process.watch(poll());
  }

  #folders(): { uri: string; name: string }[] {
    return [{ uri: uriOf(this.root), name: basename(this.root) }];
  }

  #take(method: string, params: never): unknown {
    switch (method) {
      case 'textDocument/publishDiagnostics':
        return this.#takePush(params);
      case '$/progress': {
        const { token, value } = params as {
          token: unknown;
          value?: { kind?: string };
        };
        if (value?.kind === 'begin') this.#working.add(token);
        if (value?.kind === 'end') this.#working.delete(token);
        return null;
      }
      case 'experimental/serverStatus':
        this.#isReady = (params as { quiescent: boolean }).quiescent;
        return null;
      case 'language/status':
        this.#isReady ||= (params as { type: string }).type === 'ServiceReady';
        return null;
      case 'client/registerCapability':
        this.#pulls ||= (params as RegistrationParams).registrations.some(
          (one) => one.method === 'textDocument/diagnostic',
        );
        return null;
      case 'workspace/configuration':
        return (params as ConfigurationParams).items.map(({ section }) =>
          settingAt(section, this.spec),
        );
      case 'workspace/workspaceFolders':
        return this.#folders();
      case 'workspace/applyEdit':
        return { applied: false };
      default:
        return null;
    }
  }

  #takePush(params: PublishDiagnosticsParams): void {
    const document = this.#open.get(pathOf(params.uri));
    // Such a server clears a file's errors when it closes, with no version.
    if (!document || (this.spec.reopens && params.version == null)) return;
    const { withoutProject } = this.spec;
    if (
      withoutProject &&
      params.diagnostics.some(({ message }) =>
        withoutProject.test(String(message)),
      )
    )
      this.process.fail(NO_PROJECT);
    document.pushed = { ...params, at: performance.now() };
  }
}

/** Servers that take their options at the start ask for them again, under their own name. */
function settingAt(section = '', spec: ServerSpec): unknown {
  const found = section
    .split('.')
    .filter(Boolean)
    .reduce<unknown>((value, key) => Object(value)[key], spec.settings);
  return (
    found ??
    (section === spec.program.name ? spec.initializationOptions : null) ??
    null
  );
}
