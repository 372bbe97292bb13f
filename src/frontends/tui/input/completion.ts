import type {
  AutocompleteItem,
  AutocompleteProvider,
  AutocompleteSuggestions,
} from '@earendil-works/pi-tui/dist/autocomplete.js';
import { fuzzyFilter } from '@earendil-works/pi-tui/dist/fuzzy.js';
import type { Session } from '../../../agent/session.ts';
import { slashCommands } from '../../../agent/slash.ts';
import type { Host } from '../../../platform/host.ts';
import type { Translate } from '../../../protocol/language.ts';
import { oneLine } from '../text.ts';

const MAX_SUGGESTIONS = 50;
const MAX_LISTING_CHARS = 4_000_000;
const LISTING_LIMIT_MS = 2000;
const LISTING_FRESH_MS = 5000;

/** The `/` menu and `@` files. */
export class Completion implements AutocompleteProvider {
  private listing?: { at: number; paths: Promise<string[]> };

  constructor(
    private readonly session: () => Session,
    private readonly host: Host,
    private readonly t: Translate,
  ) {}

  async getSuggestions(
    lines: string[],
    row: number,
    column: number,
  ): Promise<AutocompleteSuggestions | null> {
    const before = lines[row]?.slice(0, column) ?? '';
    const isCommand = row === 0 && /^\/[^\s/]*$/.test(before);
    const prefix = isCommand ? before : /(?<![\w@])@[^\s@]*$/.exec(before)?.[0];
    if (!prefix) return null;
    const query = prefix.slice(1);
    const items = isCommand ? this.commands(query) : await this.files(query);
    return items.length > 0 ? { items, prefix } : null;
  }

  applyCompletion(
    lines: string[],
    row: number,
    column: number,
    { value }: AutocompleteItem,
    prefix: string,
  ): ReturnType<AutocompleteProvider['applyCompletion']> {
    const line = lines[row] ?? '';
    // Fast typing outruns the menu, and must not run what it still shows.
    const outrun =
      prefix.startsWith('/') &&
      !value.toLowerCase().startsWith(prefix.toLowerCase());
    const start = `${line.slice(0, column - prefix.length)}${outrun ? prefix : value} `;
    return {
      lines: lines.with(row, start + line.slice(column)),
      cursorLine: row,
      cursorCol: start.length,
    };
  }

  /** By their start only: Enter runs the first, so a typo must match none. */
  private commands(query: string): AutocompleteItem[] {
    const wanted = query.toLowerCase();
    return slashCommands(this.session())
      .flatMap(({ name, aliases = [], usage = '', description }) => {
        const match = [name, ...aliases].find((one) =>
          one.toLowerCase().startsWith(wanted),
        );
        if (!match) return [];
        return {
          value: `/${oneLine(match)}`,
          label: oneLine(`/${match} ${usage}`),
          description: oneLine(this.t(description)),
        };
      })
      .sort((a, b) => a.value.localeCompare(b.value));
  }

  private async files(query: string): Promise<AutocompleteItem[]> {
    const now = performance.now();
    if (!this.listing || now - this.listing.at > LISTING_FRESH_MS)
      this.listing = { at: now, paths: this.list().catch(() => []) };
    return fuzzyFilter(await this.listing.paths, query, (path) => path)
      .slice(0, MAX_SUGGESTIONS)
      .map((path) => ({
        value: /\s/.test(path) ? `@"${path}"` : `@${path}`,
        label: path,
      }));
  }

  private async list(): Promise<string[]> {
    const { runRipgrep } = await import('../../../platform/ripgrep.ts');
    let output = '';
    const signal = AbortSignal.timeout(LISTING_LIMIT_MS);
    await runRipgrep(this.host, {
      args: [
        '--files',
        '--null',
        '--hidden',
        '--no-require-git',
        '--glob=!.git',
        '--path-separator=/',
      ],
      cwd: this.session().cwd,
      signal,
      onOutput(text) {
        output += text;
        return output.length < MAX_LISTING_CHARS;
      },
    }).catch((error) => {
      // A huge folder offers what was found in time.
      if (!signal.aborted) throw error;
    });
    return output
      .split('\0')
      .slice(0, -1)
      .filter((path) => !/\p{Cc}/u.test(path))
      .sort((a, b) => a.length - b.length);
  }
}
