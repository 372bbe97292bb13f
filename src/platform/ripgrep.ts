import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Host } from './host.ts';

const MAX_ERROR_LENGTH = 2000;

export interface RipgrepRun {
  args: string[];
  cwd: string;
  signal: AbortSignal;
  stdin?: Uint8Array;
  /** Gets output piece by piece. Returning false ends the search. */
  onOutput(text: string): boolean;
}

/** The shipped ripgrep: in a green folder, or else in a checkout. */
export function findRipgrep(installDir: string): string | undefined {
  const name = process.platform === 'win32' ? 'rg.exe' : 'rg';
  const pack = `ripgrep-${process.platform}-${process.arch}`;
  return [
    join(installDir, 'vendor', 'ripgrep', name),
    join(installDir, 'vendor', 'node_modules', '@vscode', pack, 'bin', name),
  ].find((path) => existsSync(path));
}

/** Resolves to ripgrep's complaints, such as a bad pattern; else to ''. */
export async function runRipgrep(host: Host, run: RipgrepRun): Promise<string> {
  const program = findRipgrep(host.installDir);
  if (!program) {
    throw new Error(
      `ripgrep is missing from ${join(host.installDir, 'vendor')}. Search with a shell command instead.`,
    );
  }
  run.signal.throwIfAborted();
  const child = Bun.spawn([program, '--no-config', ...run.args], {
    cwd: run.cwd,
    env: { ...host.commandEnv },
    stdin: run.stdin ?? 'ignore',
    stdout: 'pipe',
    stderr: 'pipe',
    signal: run.signal,
    windowsHide: true,
  });
  let complaints = '';
  const drained = consume(child.stderr, (text) => {
    complaints = (complaints + text).slice(0, MAX_ERROR_LENGTH);
    return true;
  });
  let finished = false;
  try {
    finished = await consume(child.stdout, run.onOutput);
  } finally {
    if (!finished) child.kill();
    await Promise.all([child.exited, drained]);
  }
  run.signal.throwIfAborted();
  if (finished && child.signalCode) {
    throw new Error(`ripgrep was ended by ${child.signalCode}.`);
  }
  return complaints.trim();
}

async function consume(
  stream: ReadableStream<Uint8Array>,
  onText: (text: string) => boolean,
): Promise<boolean> {
  const decoder = new TextDecoder();
  for await (const chunk of stream) {
    if (!onText(decoder.decode(chunk, { stream: true }))) return false;
  }
  return true;
}
