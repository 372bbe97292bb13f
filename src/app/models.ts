import type { HttpClient } from '../platform/http.ts';
import type { Config } from '../services/config/index.ts';
import { chooseServer } from '../services/config/server.ts';
import { createModel } from '../services/llm/index.ts';
import { findModelFiles, type ModelFile } from '../services/llm/local/files.ts';
import type { LocalRunner } from '../services/llm/local/runner.ts';
import type { Model } from '../services/llm/model.ts';

/** The green folder's own models. A configured server comes before them. */
export function localModelFiles({ folders, layers, env }: Config): ModelFile[] {
  const { baseUrl, provider } = chooseServer(layers, env);
  if (baseUrl || provider || !folders.green) return [];
  return findModelFiles(folders.installDir);
}

/** Gives each session its model, and owns the server of a local one. */
export class Models {
  private runner: LocalRunner | undefined;

  constructor(
    private readonly config: Config,
    private readonly http: HttpClient,
  ) {}

  async choose(cwd: string): Promise<Model> {
    const { config, http } = this;
    const files = localModelFiles(config);
    if (files.length === 0) return createModel(config.endpoint(), http);
    const { LocalRunner } = await import('../services/llm/local/runner.ts');
    const { installDir } = config.folders;
    const place = { installDir, cwd, env: config.commandEnv() };
    this.runner ??= new LocalRunner(files, place, http);
    return this.runner.model(chooseServer(config.layers, config.env));
  }

  async close(): Promise<void> {
    await this.runner?.close();
  }
}
