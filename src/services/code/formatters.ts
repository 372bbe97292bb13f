/** Finds the formatter that a project has configured for a file, and runs it on a text. */
import { readFileSync } from 'node:fs';
import { dirname, extname, join } from 'node:path';
import { listFolder } from '../../platform/find-file.ts';
import { causeIn } from './complaints.ts';
import { type Launcher, openLauncher, type ToolProject } from './launcher.ts';
import { foldersUpFrom, locateProgram, type ProgramName } from './programs.ts';

interface Formatter {
  program: ProgramName;
  extensions: RegExp;
  /** Whether the file of this name in a folder says that the project uses it. */
  isConfig(name: string, text: () => string): boolean;
  /** It reads the text from its input, so the project can stay read-only. */
  args(path: string, folders: string[]): string[];
}

const TIMEOUT_MS = 20_000;
const MAX_OUTPUT_BYTES = 16 * 2 ** 20;

const FORMATTERS: readonly Formatter[] = [
  {
    program: { name: 'biome', npm: '@biomejs/biome' },
    extensions: /^([cm]?[jt]s|[jt]sx|jsonc?|css|graphql)$/,
    isConfig: (name) => /^\.?biome\.jsonc?$/.test(name),
    args: (path) => ['format', '--colors=off', `--stdin-file-path=${path}`],
  },
  {
    program: { name: 'prettier', npm: 'prettier' },
    extensions:
      /^([cm]?[jt]s|[jt]sx|json[c5]?|s?css|less|html|vue|mdx?|ya?ml|graphql)$/,
    isConfig: (name, text) =>
      /^(\.prettierrc(\.\w+)?|prettier\.config\.\w+)$/.test(name) ||
      (name === 'package.json' && hasPrettierKey(text())),
    args: (path) => ['--stdin-filepath', path],
  },
  {
    program: { name: 'ruff' },
    extensions: /^pyi?$/,
    // Many projects lint with Ruff, and format with Black.
    isConfig: (name, text) =>
      /^\.?ruff\.toml$/.test(name) ||
      (name === 'pyproject.toml' &&
        /^\s*\[tool\.ruff\b/m.test(text()) &&
        (/^\s*\[tool\.ruff\.format/m.test(text()) ||
          !/^\s*\[tool\.black\]/m.test(text()))),
    args: (path) => [
      'format',
      '--no-cache',
      '--force-exclude',
      '--stdin-filename',
      path,
    ],
  },
  {
    program: { name: 'gofmt' },
    extensions: /^go$/,
    isConfig: (name) => name === 'go.mod',
    args: () => [],
  },
  {
    program: { name: 'rustfmt' },
    extensions: /^rs$/,
    isConfig: (name) => /^(Cargo|\.?rustfmt)\.toml$/.test(name),
    args: (_path, folders) => {
      // Only `cargo fmt` reads the edition, without which newer syntax is an error.
      const [edition] = folders.flatMap(
        (folder) =>
          /^\s*edition\s*=\s*["'](\d+)/m.exec(
            textOf(join(folder, 'Cargo.toml')),
          )?.[1] ?? [],
      );
      return edition ? ['--edition', edition] : [];
    },
  },
];

/** A formatter, ready for one file. */
export interface FileFormatter {
  name: string;
  /** Undefined if it is not installed. Rejects with the formatter's complaint. */
  format?(text: string, signal: AbortSignal | undefined): Promise<string>;
}

/** A project's formatters. Each keeps its sandbox until `close`. */
export class Formatters {
  readonly #launchers = new Map<string, Promise<Launcher>>();

  constructor(private readonly project: ToolProject) {}

  /** The formatter whose configuration is nearest to `path`. */
  for(path: string): FileFormatter | undefined {
    const { cwd, host } = this.project;
    const extension = extname(path).slice(1).toLowerCase();
    const fitting = FORMATTERS.filter((one) => one.extensions.test(extension));
    const folders = foldersUpFrom(dirname(path), cwd);
    for (const folder of fitting.length > 0 ? folders : []) {
      const names = listFolder(folder);
      const formatter = fitting.find((one) =>
        names.some((name) =>
          one.isConfig(name, () => textOf(join(folder, name))),
        ),
      );
      if (!formatter) continue;
      const { name } = formatter.program;
      const program = locateProgram(
        formatter.program,
        dirname(path),
        cwd,
        host,
      );
      if (!program) return { name };
      return {
        name,
        format: async (text, signal) => {
          const launcher = await this.#launchers.getOrInsertComputed(
            program.path,
            () => openLauncher(program, this.project),
          );
          // Where they start, rustfmt looks for its settings and Prettier for its ignore file.
          return pipe(
            launcher,
            formatter.args(path, folders),
            name === 'rustfmt' ? dirname(path) : folder,
            text,
            signal,
          );
        },
      };
    }
    return undefined;
  }

  async close(): Promise<void> {
    const all = [...this.#launchers.values()];
    this.#launchers.clear();
    await Promise.allSettled(all.map(async (one) => (await one).close()));
  }
}

async function pipe(
  launcher: Launcher,
  args: string[],
  cwd: string,
  text: string,
  interrupt: AbortSignal | undefined,
): Promise<string> {
  const streams: [Uint8Array[], Uint8Array[]] = [[], []];
  const stop = new AbortController();
  let bytes = 0;
  const collect = (into: Uint8Array[]) => (chunk: Uint8Array) => {
    bytes += chunk.length;
    if (bytes > MAX_OUTPUT_BYTES) stop.abort();
    else into.push(chunk.slice());
  };
  const running = launcher.start(
    args,
    cwd,
    collect(streams[0]),
    collect(streams[1]),
  );
  const signal = AbortSignal.any([
    stop.signal,
    AbortSignal.timeout(TIMEOUT_MS),
    ...(interrupt ? [interrupt] : []),
  ]);
  const kill = (): void => void running.kill();
  signal.addEventListener('abort', kill);
  running.write(Buffer.from(text));
  running.endInput();
  const { code } = await running.exited;
  signal.removeEventListener('abort', kill);
  const [output = '', complaints = ''] = streams.map((chunks) =>
    Buffer.concat(chunks).toString(),
  );
  if (signal.aborted) throw new Error('it did not finish');
  if (code !== 0) throw new Error(causeIn(complaints) || `exit code ${code}`);
  // Some formatters print nothing for a file that their configuration leaves out.
  return output.trim() ? output : text;
}

function textOf(path: string): string {
  try {
    return readFileSync(path, 'utf8').replace(/^\uFEFF/, '');
  } catch {
    return '';
  }
}

function hasPrettierKey(manifest: string): boolean {
  try {
    return 'prettier' in JSON.parse(manifest);
  } catch {
    return false;
  }
}
