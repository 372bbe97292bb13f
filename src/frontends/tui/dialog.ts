import { Input } from '@earendil-works/pi-tui/dist/components/input.js';
import type { Answer, Choice, Request } from '../../protocol/request.ts';
import { isKey, typedText, wheelLines } from './input/keys.ts';
import type { Look } from './look.ts';
import { remembered, type ScreenBlock, type Size } from './screen/frame.ts';
import { oneLine, reveal, wrap } from './text.ts';

const MAX_CHOICE_ROWS = 10;

/** An approval, a question or a picker. */
export class Dialog {
  private selected = 0;
  private top = 0;
  private page = 1;
  private overflows = false;
  private input?: Input;
  private readonly body: ScreenBlock = remembered((width) =>
    this.drawBody(width),
  );

  constructor(
    readonly request: Request,
    private readonly look: Look,
    private readonly answer: (answer: Answer) => void,
  ) {}

  /** Whether words are being added to a choice. */
  get writing(): boolean {
    return this.input !== undefined;
  }

  cancel(): void {
    if (this.input) this.input = undefined;
    else this.answer('unanswered');
  }

  /** Takes the keys that only move or scroll. */
  navigate(key: string): boolean {
    const { length } = this.request.choices;
    const pages = Number(isKey(key, 'pageDown')) - Number(isKey(key, 'pageUp'));
    const scroll = pages * this.page - wheelLines(key);
    const step = Number(isKey(key, 'down')) - Number(isKey(key, 'up'));
    if (this.overflows) this.top += scroll;
    else if (length > MAX_CHOICE_ROWS)
      this.selected = clamp(
        this.selected + pages * MAX_CHOICE_ROWS,
        length - 1,
      );
    else if (!step) return false;
    if (!this.input) this.selected = (this.selected + step + length) % length;
    return scroll !== 0 || step !== 0;
  }

  answeredBy(key: string): boolean {
    return this.choiceFor(key) !== undefined;
  }

  press(key: string): boolean {
    if (this.input) {
      this.input.handleInput(key);
      return true;
    }
    const choice = this.choiceFor(key);
    if (choice) this.pick(choice);
    return choice !== undefined;
  }

  lines({ columns, rows }: Size, waiting: number): string[] {
    const { theme, t } = this.look;
    const width = columns - 2;
    const more = waiting > 0 ? theme.dim(` ${t(`(+${waiting} waiting)`)}`) : '';
    const title = wrap(theme.bold(reveal(t(this.request.title))) + more, width);
    const body = this.body(width, true);
    const choices = this.choiceLines(width, Math.max(3, rows >> 1));
    const hint = this.input
      ? 'Enter sends · Esc goes back'
      : '↑↓ Enter or a number · Esc cancels';
    const foot = ['', ...choices, theme.dim(t(hint))];
    const text = this.scrolled([...title, ...body], rows - foot.length);
    return [...text, ...foot].map((line) => `${theme.accent('│')} ${line}`);
  }

  private choiceFor(key: string): Choice | undefined {
    const { choices } = this.request;
    const text = typedText(key).toLowerCase();
    if (isKey(key, 'enter')) return choices[this.selected];
    if (/^[1-9]$/.test(text)) return choices[Number(text) - 1];
    if (text !== 'y' && text !== 'n') return undefined;
    return choices.find(({ label }) =>
      (text === 'y' ? /^yes\b/i : /^no\b/i).test(label),
    );
  }

  private pick(choice: Choice): void {
    this.selected = this.request.choices.indexOf(choice);
    if (!choice.takesText) {
      this.answer({ choice: choice.id });
      return;
    }
    this.input = new Input();
    this.input.focused = true;
    this.input.onSubmit = (text) => this.answer({ choice: choice.id, text });
  }

  private drawBody(width: number): string[] {
    const { theme, t } = this.look;
    const { detail } = this.request;
    const about = detail ? wrap(reveal(t(detail)), width).map(theme.dim) : [];
    const view = this.drawView(width);
    return view.length > 0 ? [...about, '', ...view] : about;
  }

  /** What is approved is shown whole, with nothing dropped or invisible. */
  private drawView(width: number): string[] {
    const { view } = this.request;
    if (!view) return [];
    if (view.kind === 'terminal')
      return wrap(`$ ${reveal(view.command)}`, width);
    if (view.kind === 'text') return wrap(reveal(view.text), width);
    if (view.kind !== 'diff') return this.look.renderer.view(view, width);
    const patch = reveal(view.patch.replaceAll('\r\n', '\n'));
    return this.look.renderer.view(
      { ...view, path: reveal(view.path), patch },
      width,
    );
  }

  private scrolled(lines: string[], rows: number): string[] {
    this.overflows = lines.length > rows;
    if (!this.overflows) return lines;
    const { theme, t } = this.look;
    this.page = Math.max(1, rows - 1);
    this.top = clamp(this.top, lines.length - this.page);
    const end = this.top + this.page;
    const where = `Lines ${this.top + 1}-${end} of ${lines.length} · PgUp PgDn`;
    return [...lines.slice(this.top, end), theme.warning(t(where))];
  }

  private choiceLines(width: number, rows: number): string[] {
    const { choices } = this.request;
    const count = Math.min(MAX_CHOICE_ROWS, rows);
    const first = clamp(this.selected - (count >> 1), choices.length - count);
    const lines = choices
      .slice(first, first + count)
      .flatMap((choice, at) => this.choiceRows(choice, first + at, width));
    const position = `  ${this.selected + 1}/${choices.length}`;
    return choices.length > count
      ? [...lines, this.look.theme.dim(position)]
      : lines;
  }

  /** The selected choice is shown whole; the others are cut to a line. */
  private choiceRows(choice: Choice, index: number, width: number): string[] {
    const { theme, t } = this.look;
    const number = index < 9 ? `${index + 1}.` : '  ';
    const label = oneLine(t(choice.label));
    const detail = choice.detail
      ? `  ${theme.dim(oneLine(t(choice.detail)))}`
      : '';
    if (index !== this.selected) return [`  ${number} ${label}${detail}`];
    return [
      ...wrap(theme.accent(label) + detail, width - 5),
      ...(this.input?.render(width - 5) ?? []),
    ].map(
      (line, row) => `${row ? '    ' : theme.accent(`❯ ${number}`)} ${line}`,
    );
  }
}

function clamp(value: number, max: number): number {
  return Math.max(0, Math.min(value, max));
}
