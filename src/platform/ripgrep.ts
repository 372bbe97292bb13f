import { dirname, join } from 'node:path';
import { embeddedFolder } from './embedded.ts';
import { canRun } from './find-file.ts';
import type { Host } from './host.ts';
import { ancestors } from './paths.ts';

const MAX_ERROR_LENGTH = 2000;
const NAME = process.platform === 'win32' ? 'rg.exe' : 'rg';
const PACKAGE = `@vscode/ripgrep-${process.platform}-${process.arch}`;

interface RipgrepRun {
  args: string[];
  cwd: string;
  signal: AbortSignal;
  stdin?: Uint8Array;
  /** Gets output piece by piece. Returning false ends the search. */
  onOutput(text: string): boolean;
}

/** The shipped ripgrep: the first copy that can run, or the embedded one. */
export function findRipgrep(installDir: string): string | undefined {
  const shipped = shippedCopies(installDir).find(canRun);
  if (shipped) return shipped;
  const folder = Bun.isStandaloneExecutable
    ? embeddedFolder('ripgrep')
    : packagedFolder();
  return folder && join(folder, NAME);
}

function shippedCopies(installDir: string): string[] {
  const { platform, arch, env, execPath } = process;
  const target = `${platform === 'win32' ? 'windows' : platform}-${arch}`;
  const vendor = join(installDir, 'vendor');
  const folders = [
    join(vendor, 'ripgrep'),
    join(vendor, 'ripgrep', target),
    join(vendor, 'ripgrep', `${target}-musl`),
    join(vendor, 'node_modules', PACKAGE, 'bin'),
    // A launcher that had to copy the executable put ripgrep beside it.
    ...(env.MINICODE_ROOT ? [dirname(execPath)] : []),
  ];
  return folders.map((folder) => join(folder, NAME));
}

/** Where npm installed it. */
function packagedFolder(): string | undefined {
  return ancestors(import.meta.dir)
    .map((folder) => join(folder, 'node_modules', PACKAGE, 'bin'))
    .find((folder) => canRun(join(folder, NAME)));
}

/** False too without run bits, and on a noexec mount. */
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
