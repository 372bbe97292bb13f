import { existsSync } from 'node:fs';
import { freePort } from '../../src/platform/free-port.ts';

const LOAD_LIMIT_MS = 180_000;

const NO_SERVER = `llama-server was not found. Put it on PATH, or its path in MINICODE_LLAMA_SERVER.
It comes with llama.cpp: "brew install llama.cpp", or conda-forge's "llama.cpp".`;

const NO_MODEL = `Name a GGUF chat model, with --model FILE or MINICODE_GGUF. To make a small one:
  pip install gguf huggingface_hub
  python3 scripts/real-model/make_smollm2.py smollm2.gguf`;

export interface LlamaFiles {
  program: string;
  model: string;
}

export interface LlamaServer extends AsyncDisposable {
  origin: string;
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

/** Resolves once the model is loaded. */
export async function startLlamaServer(
  { program, model }: LlamaFiles,
  logPath: string,
): Promise<LlamaServer> {
  const port = freePort();
  const origin = `http://127.0.0.1:${port}`;
  const address = ['--host', '127.0.0.1', '--port', String(port)];
  const limits = ['--ctx-size', '8192', '--parallel', '1'];
  const child = Bun.spawn(
    [program, '--model', model, '--jinja', ...address, ...limits],
    { stdout: 'ignore', stderr: Bun.file(logPath) },
  );
  const stop = async (): Promise<void> => {
    child.kill();
    await child.exited;
  };
  const deadline = Date.now() + LOAD_LIMIT_MS;
  while (!(await isHealthy(origin))) {
    const hasEnded = child.exitCode !== null || child.signalCode !== null;
    if (hasEnded || Date.now() > deadline) {
      await stop();
      throw new Error(`llama-server did not start. See ${logPath}`);
    }
    await Bun.sleep(250);
  }
  return { origin, [Symbol.asyncDispose]: stop };
}

function isHealthy(origin: string): Promise<boolean> {
  return fetch(`${origin}/health`).then(
    (response) => response.ok,
    () => false,
  );
}
