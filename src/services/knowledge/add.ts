import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { codeOf, messageOf, UsageError } from '../../platform/errors.ts';
import { IgnoreRules } from '../../platform/ignore-rules.ts';
import { ancestors, realPath } from '../../platform/paths.ts';
import type { Config } from '../config/index.ts';
import type { Chunk, SearchIndex } from '../search/types.ts';
import { isSecretFile } from '../secrets/file-names.ts';
import { locate, pathsOf, sourceOf } from './places.ts';
import { fingerprint, readChunks } from './read.ts';
import { type Ask, enrichChunk } from './stages.ts';
import { filesAt, type Walk } from './walk.ts';

const ENRICHED = '+enriched';

interface AddOptions {
  /** Given if chunks are to be enriched. */
  ask?: Ask;
  onProgress(done: number, total: number): void;
  onSkip(path: string, reason: string): void;
  onNotice(text: string): void;
}

export interface Added {
  indexed: number;
  unchanged: number;
  removed: number;
  skipped: number;
}

/** Absolute, with links followed. Throws if one is absent. */
export function rootsOf(paths: string[]): string[] {
  return paths.map((path) => {
    if (!existsSync(path))
      throw new UsageError(`There is no file or folder ${path}.`);
    const named = resolve(path);
    // A link with a secret's name is skipped, whatever it leads to.
    return isSecretFile(named) ? named : realPath(named);
  });
}

/** Brings an index up to date. Each file is stored alone, so a kill loses one. */
export class Indexer {
  private readonly added = { indexed: 0, unchanged: 0, removed: 0, skipped: 0 };
  /** The sources that stand for a file as it is now. */
  private readonly current = new Set<string>();
  private readonly unreadable = new Set<string>();
  private ask: Ask | undefined;

  constructor(
    private readonly index: SearchIndex,
    private readonly config: Config,
    private readonly options: AddOptions,
  ) {
    this.ask = options.ask;
  }

  async add(roots: string[]): Promise<Added> {
    const { folders } = this.config;
    const sources = await this.index.sources();
    const known = new Map(
      sources.keys().map((source) => [locate(source, folders), source]),
    );
    const files = await this.find(roots);
    for (const [done, path] of files.entries()) {
      this.options.onProgress(done, files.length);
      const source = known.get(path);
      await this.addFile(path, source, source && sources.get(source)?.version);
    }
    this.options.onProgress(files.length, files.length);
    await this.dropGone([...sources.keys()], new Set(roots));
    return this.added;
  }

  private async find(roots: string[]): Promise<string[]> {
    const { folders, layers } = this.config;
    const own = new Set(
      [
        folders.dataDir,
        folders.green ? join(folders.installDir, 'data') : undefined,
        folders.home && join(folders.home, '.minicode'),
        ...layers.flatMap(({ path, settings }) => [path, settings.keyFile]),
      ].flatMap((path) => (path ? realPath(resolve(path)) : [])),
    );
    const walk: Walk = {
      ignoreRules: new IgnoreRules(),
      isPrivate: (path) =>
        isAmong(own, path) || /[\\/]\.minicode[\\/]config\.json$/i.test(path),
      onSkip: (path, reason, unreadable) => this.skip(path, reason, unreadable),
    };
    const files = new Set<string>();
    for (const root of roots)
      for await (const path of filesAt(root, walk)) files.add(path);
    return [...files];
  }

  private async addFile(
    path: string,
    source?: string,
    stored?: string,
  ): Promise<void> {
    let version: string;
    let chunks: Chunk[];
    let name: string;
    try {
      name = source ?? sourceOf(path, this.config.folders);
      version = await fingerprint(path);
      if (stored === version + ENRICHED || (stored === version && !this.ask)) {
        this.current.add(name);
        this.added.unchanged++;
        return;
      }
      chunks = await readChunks(path);
    } catch (error) {
      return this.skip(path, messageOf(error), codeOf(error) !== undefined);
    }
    const enriched = await this.enrich(chunks);
    if (enriched) version += ENRICHED;
    await this.index.put(name, version, enriched ?? chunks);
    this.current.add(name);
    this.added.indexed++;
  }

  private async enrich(chunks: Chunk[]): Promise<Chunk[] | undefined> {
    if (!this.ask) return undefined;
    try {
      const enriched: Chunk[] = [];
      for (const chunk of chunks)
        enriched.push(await enrichChunk(chunk, this.ask));
      return enriched;
    } catch (error) {
      this.ask = undefined;
      this.options.onNotice(`Going on without enrichment: ${messageOf(error)}`);
      return undefined;
    }
  }

  private async dropGone(sources: string[], roots: Set<string>): Promise<void> {
    const { folders } = this.config;
    for (const source of sources) {
      if (this.current.has(source)) continue;
      const path = locate(source, folders);
      const paths = existsSync(path) ? [path] : pathsOf(source, folders);
      const under = (places: Set<string>): boolean =>
        paths.some((one) => isAmong(places, one));
      if (!under(roots) || under(this.unreadable)) continue;
      await this.index.remove(source);
      this.added.removed++;
    }
  }

  private skip(path: string, reason: string, unreadable?: boolean): void {
    if (unreadable) this.unreadable.add(path);
    this.added.skipped++;
    this.options.onSkip(path, reason);
  }
}

/** Whether `path` is one of `places`, or lies below one. */
function isAmong(places: Set<string>, path: string): boolean {
  return ancestors(path).some((one) => places.has(one));
}
