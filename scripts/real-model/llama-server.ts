import { appendFileSync, existsSync, statSync, writeFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { createHttpClient } from '../../src/platform/http.ts';
import { LlamaServer } from '../../src/services/llm/local/server.ts';

const WINDOW = 8192;
const LOAD_LIMIT_MS = 180_000;

const NO_SERVER = `llama-server was not found. Put it on PATH, or its path in MINICODE_LLAMA_SERVER.
It comes with llama.cpp: "brew install llama.cpp", or conda-forge's "llama.cpp".`;

const NO_MODEL = `Name a GGUF chat model, with --model FILE or MINICODE_GGUF. scripts/real-model/build.sh makes two.`;

export interface LlamaFiles {
  program: string;
  model: string;
}

export interface RunningServer {
  origin: string;
  key: string;
}

/** Throws, saying how to get each thing that is missing. */
export function findLlamaFiles(model = process.env.MINICODE_GGUF): LlamaFiles {
  const program = Bun.which(
    process.env.MINICODE_LLAMA_SERVER ?? 'llama-server',
  );
  const hasModel = model !== undefined && existsSync(model);
  if (program && hasModel) return { program, model };
  const problems = [
    !program && NO_SERVER,
    model && !hasModel && `${model} does not exist.`,
    !hasModel && NO_MODEL,
  ];
  throw new Error(problems.filter(Boolean).join('\n'));
}

/** Starts the server as a stick would, and resolves once the model is loaded. */
export async function startLlamaServer(
  { program, model }: LlamaFiles,
  logPath: string,
  slots = 1,
  options: readonly string[] = [],
): Promise<RunningServer & AsyncDisposable> {
  writeFileSync(logPath, '');
  const server = new LlamaServer(
    {
      program: { path: resolve(program), shipped: false },
      env: process.env,
      file: {
        name: basename(model),
        path: resolve(model),
        bytes: statSync(model).size,
      },
      window: WINDOW,
      slots,
      // Thinking would use up a task's budget before any agent could act.
      options: ['--reasoning', 'off', ...options],
      onOutput: (text) => appendFileSync(logPath, text),
    },
    createHttpClient({ env: {} }),
  );
  const limit = AbortSignal.timeout(LOAD_LIMIT_MS);
  await server.load(limit);
  if (server.failure || limit.aborted) {
    await server.stop();
    throw new Error(`llama-server did not start. See ${logPath}`);
  }
  return {
    origin: server.origin,
    key: server.key,
    [Symbol.asyncDispose]: () => server.stop(),
  };
}
