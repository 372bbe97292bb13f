import { startWatched } from '../../platform/if-killed.ts';
import type { Launch } from '../../platform/process.ts';
import { killTree } from '../../platform/process-tree.ts';
import { throughCmd } from '../../platform/quoting.ts';
import { decodeText } from '../../platform/text.ts';

const MAX_OUTPUT_BYTES = 1024 * 1024;
/** How long to read on after the exit, when a child holds a pipe open. */
const DRAIN_MS = 100;

export interface Finished {
  code: number;
  stdout: string;
  stderr: string;
  /** Whether stdout went past the limit. */
  cut: boolean;
}

/** Runs a hook with `input` on stdin. On `signal`, its whole tree ends and this throws. */
export async function execute(
  launch: Launch,
  input: string,
  signal: AbortSignal,
): Promise<Finished> {
  signal.throwIfAborted();
  const { argv, cwd, env, verbatim } = throughCmd(launch);
  const [child, callOff] = startWatched(env, (marked) =>
    Bun.spawn(argv, {
      cwd,
      env: marked,
      stdin: Buffer.from(input),
      stderr: 'pipe',
      detached: process.platform !== 'win32',
      windowsHide: true,
      windowsVerbatimArguments: verbatim,
    }),
  );
  void child.exited.then(callOff);
  const end = (): void => killTree(child.pid);
  signal.addEventListener('abort', end);
  process.on('exit', end);
  const [stdout, stderr] = [collect(child.stdout), collect(child.stderr)];
  const code = await child.exited;
  signal.removeEventListener('abort', end);
  process.off('exit', end);
  signal.throwIfAborted();
  const { text, cut } = await stdout();
  return { code, stdout: text, stderr: (await stderr()).text, cut };
}

/** Starts to read; the function that it returns finishes. */
function collect(
  stream: ReadableStream<Uint8Array>,
): () => Promise<{ text: string; cut: boolean }> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  const done = (async () => {
    for await (const chunk of stream) {
      if (size < MAX_OUTPUT_BYTES) chunks.push(chunk);
      size += chunk.length;
    }
  })().catch(() => {});
  return async () => {
    await Promise.race([done, Bun.sleep(DRAIN_MS)]);
    const { text } = await decodeText(Buffer.concat(chunks));
    return { text: text.trim(), cut: size > MAX_OUTPUT_BYTES };
  };
}
