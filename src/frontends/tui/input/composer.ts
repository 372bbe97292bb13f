import { Editor } from '@earendil-works/pi-tui/dist/components/editor.js';
import type { TUI } from '@earendil-works/pi-tui/dist/tui.js';
import { messageOf } from '../../../platform/errors.ts';
import type { Host } from '../../../platform/host.ts';
import type { Chat } from '../chat.ts';
import type { Look } from '../look.ts';
import type { Display } from '../screen/display.ts';
import type { Tty } from '../screen/tty.ts';
import { Completion } from './completion.ts';
import { mentionsOfDropped } from './dropped.ts';
import { InputHistory } from './history.ts';
import { PastedImages, withoutMarkers } from './images.ts';
import { isKey } from './keys.ts';
import { HistorySearch } from './search.ts';

/** pi-tui drops or expands tabs, so in the editor a noncharacter stands in. */
const TAB = '\ufdd0';
const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';
/** A tab as tmux sends it in a paste, when extended keys are on. */
const ENCODED_TAB = '\x1b[105;5u';

interface Parts {
  chat: Chat;
  look: Look;
  host: Host;
  tty: Tty;
  display: Display;
}

/** The draft: its editor, history and completion. */
export class Composer {
  private readonly editor: Editor;
  private readonly history: InputHistory;
  private readonly images = new PastedImages();
  private search?: HistorySearch;

  constructor(private readonly parts: Parts) {
    const { chat, look, host } = parts;
    const { projectDir, redact } = chat.session.setup;
    this.editor = createEditor(parts);
    this.history = new InputHistory(projectDir, redact);
    for (const entry of this.history.entries)
      this.editor.addToHistory(plain(entry));
    this.editor.setAutocompleteProvider(
      new Completion(() => chat.session, host, look.t),
    );
    this.editor.onSubmit = (text) => this.submit(text.replaceAll(TAB, '\t'));
  }

  get empty(): boolean {
    return !this.search && this.editor.getText() === '';
  }

  /** A menu or a search is open, which Esc closes. */
  get choosing(): boolean {
    const menu = this.editor.isShowingAutocomplete() && !this.empty;
    return menu || this.search !== undefined;
  }

  press(key: string): void {
    if (this.search) this.search.press(key);
    else if (isKey(key, 'ctrl+r')) this.startSearch();
    else if (isKey(key, 'ctrl+g')) void this.editOutside();
    else if (isKey(key, 'alt+enter', 'ctrl+j'))
      this.editor.insertTextAtCursor('\n');
    else if (isKey(key, 'ctrl+v', 'alt+v')) void this.pasteImage();
    else if (key.startsWith(PASTE_START)) this.paste(key);
    else this.editor.handleInput(key);
  }

  /** Makes the last queued message the draft again, if the model has not seen it. */
  takeBack(): boolean {
    const input = this.parts.chat.session.withdraw();
    if (input) this.editor.setText(plain(input.typed ?? input.text));
    return input !== undefined;
  }

  /** Empties the draft. The up arrow brings it back. */
  discard(): void {
    this.editor.addToHistory(this.editor.getExpandedText());
    this.editor.setText('');
  }

  lines(width: number, focused: boolean): string[] {
    const { look } = this.parts;
    if (this.search) return this.search.lines(look, width);
    this.editor.focused = focused;
    const prompt = look.theme.accent('›');
    return this.editor
      .render(Math.max(4, width - 2))
      .filter((line) => line !== '')
      .map((line, row) => `${row ? ' ' : prompt} ${line.replaceAll(TAB, ' ')}`);
  }

  private submit(text: string): void {
    if (!text) return;
    const { chat } = this.parts;
    this.editor.addToHistory(plain(text));
    void chat.submit(text, this.images.in(text));
    try {
      const kept = withoutMarkers(text);
      if (kept) this.history.add(kept);
    } catch (error) {
      chat.tell(
        'warning',
        `The input history was not saved: ${messageOf(error)}`,
      );
    }
  }

  private paste(key: string): void {
    const text = key.slice(PASTE_START.length, -PASTE_END.length);
    const draft = this.editor.getText();
    // A command takes a path as it is.
    const mentions = /^[!/]/.test(draft) ? undefined : mentionsOfDropped(text);
    // Some terminals paste nothing when the clipboard holds an image.
    if (!text) void this.pasteImage();
    else if (mentions) this.insertWord(mentions);
    else this.editor.handleInput(plainPaste(key));
  }

  private async pasteImage(): Promise<void> {
    const { chat, display } = this.parts;
    try {
      this.insertWord(`${await this.images.takeFromClipboard(chat.session)} `);
    } catch (error) {
      chat.tell('warning', messageOf(error));
    }
    display.refresh();
  }

  private insertWord(word: string): void {
    const { line, col } = this.editor.getCursor();
    const before = this.editor.getLines()[line]?.[col - 1] ?? ' ';
    this.editor.insertTextAtCursor(before === ' ' ? word : ` ${word}`);
  }

  private startSearch(): void {
    this.search = new HistorySearch(this.history.entries, (found) => {
      this.search = undefined;
      if (found === undefined) return;
      this.discard();
      this.editor.setText(plain(found));
    });
  }

  private async editOutside(): Promise<void> {
    const { chat, host, tty, display } = this.parts;
    try {
      const { editText } = await import('./external-editor.ts');
      const draft = this.editor.getExpandedText().replaceAll(TAB, '\t');
      this.editor.setText(
        plain(await tty.lend(() => editText(draft, host.commandEnv))),
      );
    } catch (error) {
      chat.tell('error', messageOf(error));
    }
    display.refresh();
  }
}

function createEditor({ look, tty, display }: Parts): Editor {
  // All that the editor uses of pi-tui's own screen.
  const screen = {
    requestRender: () => display.refreshNow(),
    get terminal() {
      return tty.size;
    },
  };
  // Full-width rules would wrap on a resize. Only their "↑ 3 more" is kept.
  const borderColor = (rule: string): string => {
    const note = rule.replaceAll('─', '').trim();
    return note && look.theme.dim(look.t(note));
  };
  return new Editor(
    screen as unknown as TUI,
    { ...look.theme.editor, borderColor },
    { autocompleteMaxVisible: 8 },
  );
}

/** The editor drops the control characters below a space by itself. */
function plainPaste(paste: string): string {
  return paste
    .replaceAll(ENCODED_TAB, TAB)
    .replaceAll('\t', TAB)
    .replace(/[\x7f-\x9f]/g, '');
}

function plain(text: string): string {
  return text
    .replace(/\r\n?/g, '\n')
    .replaceAll('\t', TAB)
    .replace(/(?!\n)\p{Cc}/gu, '');
}
