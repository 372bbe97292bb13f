import { isKeyRelease } from '@earendil-works/pi-tui/dist/keys.js';
import { sendToBackground } from '../../../features/shell/jobs.ts';
import type { Chat } from '../chat.ts';
import type { Dialogs } from '../dialogs.ts';
import type { Display } from '../screen/display.ts';
import type { Tty } from '../screen/tty.ts';
import type { Composer } from './composer.ts';
import { isKey, typedText, wheelLines } from './keys.ts';

const KEYS_HELP = `Enter       send, or steer a turn
Ctrl+J      new line (or Alt+Enter)
/  @  !     commands, files, shell
↑  Ctrl+R   history, and search in it
Ctrl+G      write in your own editor
Ctrl+V      attach the clipboard's image
Ctrl+B      run a command in the background
Ctrl+O      expand or fold output
Shift+Tab   mode: ask, auto, plan
Esc         interrupt
Ctrl+Z      suspend
Ctrl+D      exit (or Ctrl+C twice)`;
const EXIT_HINT = 'Press Ctrl+C again to exit';

interface Parts {
  chat: Chat;
  composer: Composer;
  dialogs: Dialogs;
  display: Display;
  tty: Tty;
}

/** Decides which part gets a key. */
export class Keyboard {
  /** Stands in place of the status line until the next key. */
  hint = '';

  constructor(private readonly parts: Parts) {}

  press(key: string): void {
    if (isKeyRelease(key)) return;
    const { composer, dialogs, display } = this.parts;
    const { hint } = this;
    this.hint = '';
    display.refreshNow();
    if (hint === KEYS_HELP && (isKey(key, 'escape') || typedText(key) === '?'))
      return;
    if (this.anywhere(key) || dialogs.press(key, !composer.empty)) return;
    if (this.scroll(key)) return;
    if (!composer.choosing && this.atPrompt(key, hint === EXIT_HINT)) return;
    composer.press(key);
    dialogs.noteTyping(!composer.empty);
  }

  private anywhere(key: string): boolean {
    const { chat, display, tty } = this.parts;
    const { permissions } = chat.session;
    if (isKey(key, 'ctrl+o')) display.toggleExpanded();
    else if (isKey(key, 'ctrl+z')) tty.suspend();
    else if (isKey(key, 'shift+tab')) permissions.cycleMode();
    else return false;
    return true;
  }

  private scroll(key: string): boolean {
    const { display, tty } = this.parts;
    const pages = Number(isKey(key, 'pageUp')) - Number(isKey(key, 'pageDown'));
    const lines = wheelLines(key) + pages * Math.max(1, tty.size.rows - 8);
    if (isKey(key, 'enter')) display.scroll(Number.NEGATIVE_INFINITY);
    return lines !== 0 && display.scroll(lines);
  }

  private atPrompt(key: string, warned: boolean): boolean {
    const { chat, composer, display } = this.parts;
    if (isKey(key, 'ctrl+c')) this.cancel(warned);
    else if (isKey(key, 'escape')) {
      if (!display.collapse()) chat.session.interrupt();
    } else if (composer.empty && isKey(key, 'ctrl+d')) chat.end('exit');
    else if (composer.empty && typedText(key) === '?') this.hint = KEYS_HELP;
    else if (isKey(key, 'ctrl+b')) return sendToBackground(chat.session);
    else if (isKey(key, 'up')) return composer.empty && composer.takeBack();
    else return false;
    return true;
  }

  private cancel(warned: boolean): void {
    const { chat, composer } = this.parts;
    if (warned) chat.end('exit');
    else if (chat.session.busy) chat.session.interrupt();
    else composer.discard();
    this.hint = EXIT_HINT;
  }
}
