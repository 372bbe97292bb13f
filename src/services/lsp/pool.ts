/**
 * `services/lsp/` runs language servers. This file is a project's set of them:
 * it finds the one for a file in catalogue.ts, and starts it on first need.
 *
 * - process.ts ends a server that crashes, hangs or floods. connection.ts speaks
 *   the protocol to it, and tsserver.ts translates for TypeScript's own server.
 * - client.ts tells a server of files, and gets their errors.
 * - new-errors.ts finds what a change broke, among its dependents.ts.
 * - symbols.ts asks about a name, and rename.ts plans a rename.
 */
import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { messageOf } from '../../platform/errors.ts';
import { isFolder } from '../../platform/find-file.ts';
import { isInside } from '../../platform/paths.ts';
import {
  type Launcher,
  obstacleIn,
  openLauncher,
  type ToolProject,
} from '../code/launcher.ts';
import {
  foldersUpFrom,
  installationOf,
  locateProgram,
  type Program,
} from '../code/programs.ts';
import { listSources, namesFor } from '../code/source-files.ts';
import { extensionOf, type ServerSpec } from './catalogue.ts';
import type { Client } from './client.ts';
import { ServerProcess } from './process.ts';

const DEFAULT_TIMEOUT_SECONDS = 30;
/** The working folder may be a whole disk. */
const SEARCH_MS = 3000;

export interface ServerStatus {
  name: string;
  extensions: string[];
  /** The program's path, or its name if it is missing. */
  path: string;
  state: 'found' | 'running' | 'failed' | 'missing' | 'barred';
  failure?: string;
}

/** An installed server, with the folder that it would serve. */
interface Candidate {
  spec: ServerSpec;
  program: Program | undefined;
  root: string;
}

interface Started extends Candidate {
  ready: Promise<Client>;
  client?: Client;
  launcher?: Launcher;
  startFailure?: string;
  /** The user has heard of its failure. */
  isReported?: boolean;
}

export class ServerPool {
  readonly #started = new Map<string, Started>();
  #isClosed = false;

  constructor(
    private readonly specs: readonly ServerSpec[],
    private readonly project: ToolProject,
  ) {}

  /** Equal for files that share a server. Undefined if none is left to try for `path`. */
  serverKey(path: string): string | undefined {
    const usable = this.#candidates(path).find(
      (one) => !failureOf(this.#started.get(keyOf(one))),
    );
    return usable && keyOf(usable);
  }

  /** The first server for `path` that starts. Throws a message that says why there is none. */
  async clientFor(path: string): Promise<Client> {
    const failures: string[] = [];
    for (const candidate of this.#candidates(path)) {
      const started = this.#started.getOrInsertComputed(keyOf(candidate), () =>
        this.#start(candidate, path),
      );
      const client = await started.ready.catch(() => undefined);
      if (client && !client.process.failure) return client;
      failures.push(`${candidate.spec.name} ${failureOf(started)}`);
    }
    throw new Error(
      failures.length > 0
        ? `The language server ${failures.join('; ')}. Use Outline and Grep instead.`
        : `No language server is installed for ${isInside(this.project.cwd, path) ? `.${extensionOf(path)} files` : 'files outside the project'}. Use Outline and Grep instead.`,
    );
  }

  /** Starts the servers of the languages that the project has files in. */
  async startNeeded(): Promise<void> {
    const { host, cwd } = this.project;
    const names = namesFor(this.specs.flatMap((spec) => spec.extensions));
    const signal = AbortSignal.timeout(SEARCH_MS);
    const paths = await listSources({ host, folder: cwd, names, signal }).catch(
      () => [],
    );
    const byDepth = paths.sort((a, b) => a.length - b.length);
    for (const [path = ''] of Map.groupBy(byDepth, extensionOf).values())
      await this.clientFor(path).catch(() => {});
  }

  /** A sentence for each server that has failed since the last call. */
  takeFailures(): string[] {
    return [...this.#started.values()].flatMap((started) => {
      const failure = failureOf(started);
      if (!failure || started.isReported || this.#isClosed) return [];
      started.isReported = true;
      void started.launcher?.close();
      return `The language server ${started.spec.name} ${failure}. The work goes on without it; "/lsp restart" tries again.`;
    });
  }

  /** The servers that have been started, and those that would serve the working folder. */
  async status(): Promise<ServerStatus[]> {
    const { cwd } = this.project;
    const extensions = new Set(this.specs.flatMap((spec) => spec.extensions));
    const next = [...extensions].flatMap((extension) =>
      this.#candidates(join(cwd, `file.${extension}`))
        .filter((one) => !failureOf(this.#started.get(keyOf(one))))
        .slice(0, 1),
    );
    const all = new Map(next.map((one) => [keyOf(one), one]));
    for (const [key, started] of this.#started) all.set(key, started);
    const obstacle = all.size > 0 ? await obstacleIn(this.project) : undefined;
    return [...all].map(([key, { spec, program }]): ServerStatus => {
      const { name, extensions } = spec;
      const about = {
        name,
        extensions,
        path: program?.path ?? spec.program.name,
      };
      const started = this.#started.get(key);
      const failure = failureOf(started);
      if (!program) return { ...about, state: 'missing' };
      if (obstacle) return { ...about, state: 'barred', failure: obstacle };
      if (failure) return { ...about, state: 'failed', failure };
      return { ...about, state: started ? 'running' : 'found' };
    });
  }

  /** Ends every server, and forgets their failures. */
  async restart(): Promise<void> {
    const all = [...this.#started.values()];
    this.#started.clear();
    await Promise.all(
      all.map(async (started) => {
        started.startFailure ??= 'was stopped';
        await started.client?.process.stop();
        await started.ready.catch(() => {});
        await started.launcher?.close();
      }),
    );
  }

  close(): Promise<void> {
    this.#isClosed = true;
    return this.restart();
  }

  #candidates(path: string): Candidate[] {
    const { cwd, host } = this.project;
    if (this.#isClosed || !isInside(cwd, path)) return [];
    return this.specs
      .filter(({ extensions }) => extensions.includes(extensionOf(path)))
      .map((spec) => ({
        spec,
        program: locateProgram(spec.program, dirname(path), cwd, host),
        root:
          foldersUpFrom(dirname(path), cwd).findLast((folder) =>
            spec.rootMarkers?.some((name) => existsSync(join(folder, name))),
          ) ?? cwd,
      }))
      .filter(({ spec, program }) => program || spec.isConfigured);
  }

  #start(candidate: Candidate, path: string): Started {
    const started = { ...candidate } as Started;
    started.ready = this.#launch(started, path).catch((error) => {
      const cause = messageOf(error);
      started.startFailure ??=
        started.client?.process.failure ?? `was not started: ${cause}`;
      started.client?.process.fail(started.startFailure);
      throw error;
    });
    return started;
  }

  async #launch(started: Started, path: string): Promise<Client> {
    const { spec, program, root } = started;
    if (!program) throw new Error(`there is no program ${spec.program.name}`);
    const { Client } = await import('./client.ts');
    // A configured command may be an interpreter and its script.
    const scripts = (spec.isConfigured ? spec.args('') : [])
      .filter((word) => isAbsolute(word) && existsSync(word))
      .map((word) =>
        isFolder(word) ? word : installationOf(word, this.project.host.home),
      );
    const launcher = await openLauncher(
      {
        ...program,
        env: { ...program.env, ...spec.env },
        readable: [...program.readable, ...scripts],
      },
      this.project,
    );
    started.launcher = launcher;
    if (started.startFailure) throw new Error(started.startFailure);
    started.client = new Client(
      spec,
      root,
      this.project.host,
      (onOutput) =>
        new ServerProcess(
          (...streams) =>
            launcher.start(spec.args(launcher.temp), root, ...streams),
          onOutput,
          (spec.timeout ?? DEFAULT_TIMEOUT_SECONDS) * 1000,
        ),
    );
    await started.client.initialize(path);
    return started.client;
  }
}

function keyOf({ spec, program, root }: Candidate): string {
  return [spec.name, program?.path, root].join('\0');
}

function failureOf(started: Started | undefined): string | undefined {
  return started?.startFailure ?? started?.client?.process.failure;
}

/** What follows a server's name in `/lsp` and `doctor`. */
export function describeStatus({
  extensions,
  path,
  state,
  failure,
}: ServerStatus): string {
  const files = extensions.map((one) => `.${one}`).join(' ');
  const states = {
    found: `starts on first need, for ${files}`,
    running: `serves ${files}`,
    failed: failure,
    missing: 'is not installed',
    barred: `cannot start: ${failure}`,
  };
  return `${states[state]} (${path})`;
}
