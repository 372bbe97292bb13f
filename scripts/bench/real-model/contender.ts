import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { createHttpClient } from '../../../src/platform/http.ts';
import { makeTempDir } from '../../../src/platform/temp.ts';
import { TUNED_OPTIONS } from '../../../src/services/llm/local/tuning.ts';
import type { Agent, Terms } from '../../eval/agents/agent.ts';
import type { Worker } from '../../eval/evaluate.ts';
import { Meter } from '../../eval/meter.ts';
import {
  type LlamaFiles,
  startLlamaServer,
} from '../../real-model/llama-server.ts';

/** As for `bun run eval`. */
const LIMITS = { budget: 5500, maxReplies: 50, maxOutputTokens: 4096 };

export interface Contender {
  name: string;
  create(terms: Terms): Agent | Promise<Agent>;
  /** The option that goes on with the last conversation. */
  resume: string;
}

/** One agent's home and project, which outlast the runs of its server. */
export class Workspace {
  readonly scratch = makeTempDir('bench');
  readonly home = join(this.scratch, 'home');
  readonly project = join(this.scratch, 'project');

  constructor(
    private readonly contender: Contender,
    private readonly files: LlamaFiles,
  ) {
    mkdirSync(this.home);
  }

  /** Starts llama-server with the options that a stick gives it, and aims the agent there. */
  async serve(
    options: readonly string[] = [],
  ): Promise<Worker & AsyncDisposable> {
    const { scratch, home, project } = this;
    await using stack = new AsyncDisposableStack();
    const log = join(scratch, 'llama-server.log');
    const server = stack.use(
      await startLlamaServer(this.files, log, 1, [
        ...TUNED_OPTIONS,
        ...options,
      ]),
    );
    const http = createHttpClient({ env: {} });
    const upstream = { baseUrl: `${server.origin}/v1`, http, slot: 0 };
    const meter = stack.use(new Meter(upstream, LIMITS));
    const agent = await this.contender.create({
      ...LIMITS,
      scratch,
      home,
      project,
      endpoint: {
        api: 'chat',
        baseUrl: meter.baseUrl,
        apiKey: server.key,
        model: 'local',
        stream: true,
      },
    });
    const owned = stack.move();
    return {
      agent,
      meter,
      project,
      [Symbol.asyncDispose]: () => owned.disposeAsync(),
    };
  }
}
