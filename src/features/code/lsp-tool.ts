import { isReadable } from '../../agent/project-files.ts';
import type { Session } from '../../agent/session.ts';
import type { ToolContext, ToolResult } from '../../agent/tool.ts';
import { head } from '../../platform/clip.ts';
import { realPath, resolvePath, shortPath } from '../../platform/paths.ts';
import type { Access } from '../../protocol/access.ts';
import type { View } from '../../protocol/view.ts';
import { plural } from '../../protocol/words.ts';
import { stampOf } from '../../services/code/source-files.ts';
import { clipWords } from '../../services/code/strings.ts';
import type { Client } from '../../services/lsp/client.ts';
import { currentErrors } from '../../services/lsp/new-errors.ts';
import type { ServerPool } from '../../services/lsp/pool.ts';
import { Lines } from '../../services/lsp/positions.ts';
import {
  type FoundSymbol,
  findSymbol,
  hoverAt,
  openUsers,
  placesOf,
  type SymbolLocation,
} from '../../services/lsp/symbols.ts';
import { listErrors } from './error-reports.ts';
import type { LspInput } from './inputs.ts';
import { Rename } from './rename.ts';

const MAX_PLACES = 200;
const MAX_ERRORS = 50;
const MAX_HOVER_CHARS = 3000;

export class LspTool {
  /** A rename is planned before it is judged, since the plan names the files that it writes. */
  readonly #renames = new WeakMap<LspInput, Promise<Rename>>();

  constructor(private readonly poolOf: (session: Session) => ServerPool) {}

  async accesses(input: LspInput, context: ToolContext): Promise<Access[]> {
    checkArguments(input);
    const read: Access = { kind: 'read', path: pathIn(input, context) };
    if (input.operation !== 'rename') return [read];
    const { decision } = await context.session.permissions.judge('LSP', [read]);
    if (decision === 'deny') return [read];
    const planned = this.#withServer(input, context, async (client, path) =>
      Rename.plan(
        client,
        await symbolIn(client, path, input),
        input.new_name ?? '',
        context,
      ),
    );
    this.#renames.set(input, planned);
    // A failure may quote the file, so it is told only once reading is allowed.
    const paths = await planned.then(
      (rename) => rename.paths,
      () => [],
    );
    return [read, ...paths.map((path): Access => ({ kind: 'write', path }))];
  }

  async preview(input: LspInput): Promise<View> {
    const rename = await this.#renames.get(input)?.catch(() => undefined);
    return (
      rename?.view() ?? { kind: 'text', text: JSON.stringify(input, null, 2) }
    );
  }

  async run(
    input: LspInput,
    context: ToolContext,
  ): Promise<string | ToolResult> {
    const rename = await this.#renames.get(input);
    if (rename) return rename.save(context);
    return this.#withServer(input, context, async (client, path) => {
      if (input.operation === 'diagnostics')
        return diagnostics(client, path, context.cwd);
      const symbol = await symbolIn(client, path, input);
      const others = symbol.otherLines.join(', ');
      const answer = await answerAbout(
        symbol,
        input.operation,
        client,
        context,
      );
      return others
        ? `${answer}\n[This is the ${symbol.name} on line ${symbol.position.line + 1}. Give line for another: ${others}.]`
        : answer;
    });
  }

  async #withServer<T>(
    input: LspInput,
    context: ToolContext,
    job: (client: Client, path: string) => Promise<T>,
  ): Promise<T> {
    const { session, signal } = context;
    const path = realPath(pathIn(input, context));
    if (!stampOf(path)) throw new Error(`There is no file ${input.file_path}.`);
    const pool = this.poolOf(session);
    const work = pool.clientFor(path).then((client) =>
      client
        .exclusive(() => job(client, path))
        .catch((error) => {
          const { failure } = client.process;
          throw failure
            ? new Error(
                `The language server ${client.spec.name} ${failure}. Use Outline and Grep instead.`,
              )
            : error;
        }),
    );
    const interrupted = Promise.withResolvers<never>();
    const interrupt = (): void => interrupted.reject(new Error('Interrupted.'));
    signal.addEventListener('abort', interrupt);
    try {
      return await Promise.race([work, interrupted.promise]);
    } finally {
      signal.removeEventListener('abort', interrupt);
    }
  }
}

function checkArguments({ operation, symbol, line, new_name }: LspInput): void {
  if (operation === 'diagnostics') {
    if (symbol || line || new_name)
      throw new Error('diagnostics takes only file_path.');
  } else if (!symbol?.trim()) {
    throw new Error(
      `${operation} needs symbol: the name, as it stands in the file.`,
    );
  } else if (operation !== 'rename') {
    if (new_name) throw new Error('Only rename takes new_name.');
  } else if (!/^[#@$']?[\p{L}_$][\p{L}\p{N}_$?!'-]*$/u.test(new_name ?? '')) {
    throw new Error(
      'rename needs new_name: one identifier, without its owner.',
    );
  }
}

function pathIn(
  { file_path }: LspInput,
  { cwd, session }: ToolContext,
): string {
  return resolvePath(file_path, cwd, session.setup.host?.home);
}

function symbolIn(
  client: Client,
  path: string,
  { symbol = '', line }: LspInput,
): Promise<FoundSymbol> {
  return findSymbol(client, { path, symbol, line });
}

async function diagnostics(
  client: Client,
  path: string,
  cwd: string,
): Promise<string> {
  const texts = await client.read([path]);
  if (texts.size === 0)
    throw new Error('The file is over 2 MB, or cannot be read.');
  client.show(texts);
  const errors = await currentErrors(client, texts, [path], (refusal) => {
    throw refusal;
  });
  return (
    listErrors(errors, cwd, MAX_ERRORS) ||
    `${client.spec.name} finds no errors in ${shortPath(path, cwd)}.`
  );
}

async function answerAbout(
  symbol: FoundSymbol,
  operation: LspInput['operation'],
  client: Client,
  context: ToolContext,
): Promise<string> {
  const nothing = `${client.spec.name} knows nothing of ${symbol.name} on line ${symbol.position.line + 1}.`;
  if (operation === 'definition')
    return (await listPlaces(symbol.definitions, client, context)) || nothing;
  if (operation === 'references') {
    await openUsers(client, symbol);
    return (
      (await listPlaces(
        await placesOf(client, 'references', symbol),
        client,
        context,
      )) || nothing
    );
  }
  // A constant's type may be its value.
  if (symbol.definitions.some(({ path }) => !context.mayRead(path)))
    throw new Error(
      `${symbol.name} is declared in a file that may not be read.`,
    );
  return head(await hoverAt(client, symbol), MAX_HOVER_CHARS) || nothing;
}

/** Each place as `path:line: text`. A file that Read would ask about is named, but not quoted. */
async function listPlaces(
  places: SymbolLocation[],
  client: Client,
  { cwd, session, mayRead }: ToolContext,
): Promise<string> {
  const files = [...Map.groupBy(places, ({ path }) => path)].sort(([a], [b]) =>
    a < b ? -1 : 1,
  );
  const open = files.filter(([path]) => mayRead(path));
  const shown: string[] = [];
  let room = session.resultLimit - 300;
  let left = 0;
  for (const [path, all] of open) {
    const isShown = room > 0 && shown.length < MAX_PLACES;
    const texts =
      isShown && (await isReadable(path, session))
        ? await client.read([path])
        : undefined;
    const lines = new Lines(texts?.get(path) ?? '');
    const numbers = new Set(
      all.map(({ position }) => position.line).sort((a, b) => a - b),
    );
    for (const number of numbers) {
      const text = clipWords(lines.line(number).trim(), 160);
      const line = `${shortPath(path, cwd)}:${number + 1}${text && `: ${text}`}`;
      room -= line.length + 1;
      if (room > 0 && shown.length < MAX_PLACES) shown.push(line);
      else left++;
    }
  }
  const closed = files.length - open.length;
  return [
    ...shown,
    ...(left > 0
      ? [
          `[${plural(left, 'more line')}; ${plural(open.length, 'file')} in all.]`,
        ]
      : []),
    ...(closed > 0
      ? [`[Left out: ${plural(closed, 'file')} that may not be read.]`]
      : []),
  ].join('\n');
}
