import { Input } from '@earendil-works/pi-tui/dist/components/input.js';
import type { Look } from '../look.ts';
import { oneLine } from '../text.ts';
import { isKey } from './keys.ts';

const SHOWN = 5;

/** Ctrl+R: finds earlier input, newest first. */
export class HistorySearch {
  private readonly query = new Input();
  private selected = 0;

  constructor(
    private readonly entries: readonly string[],
    private readonly done: (found?: string) => void,
  ) {
    this.query.focused = true;
  }

  press(key: string): void {
    const matches = this.matches();
    if (isKey(key, 'escape', 'ctrl+c', 'ctrl+g')) this.done();
    else if (isKey(key, 'enter', 'tab')) this.done(matches[this.selected]);
    else if (isKey(key, 'ctrl+r', 'down'))
      this.selected = Math.max(
        0,
        Math.min(this.selected + 1, matches.length - 1),
      );
    else if (isKey(key, 'up')) this.selected = Math.max(0, this.selected - 1);
    else {
      this.query.handleInput(key);
      this.selected = 0;
    }
  }

  lines({ theme, t }: Look, width: number): string[] {
    const label = `${t('Search history')} `;
    const [query] = this.query.render(width - Bun.stringWidth(label));
    const first = Math.max(0, this.selected - SHOWN + 1);
    const rows = this.matches()
      .slice(first, first + SHOWN)
      .map((entry, at) =>
        first + at === this.selected
          ? theme.accent(`❯ ${oneLine(entry)}`)
          : `  ${oneLine(entry)}`,
      );
    const none = theme.dim(`  ${t('No match')}`);
    return [theme.dim(label) + query, ...(rows.length > 0 ? rows : [none])];
  }

  private matches(): string[] {
    const wanted = this.query.getValue().toLowerCase();
    return this.entries
      .filter((entry) => entry.toLowerCase().includes(wanted))
      .reverse();
  }
}
