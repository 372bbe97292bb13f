import type { Answer, Request } from '../../protocol/request.ts';
import type { Chat } from './chat.ts';
import { Dialog } from './dialog.ts';
import { isKey, typedText } from './input/keys.ts';
import type { Look } from './look.ts';

/** Nobody reads a dialog and answers it faster than this. */
export const REACTION_MS = 300;
/** Keys this close to the last one of a draft are more of the draft. */
const TYPING_PAUSE_MS = 1000;

/** Shows waiting requests one by one, and keeps stray keys from answering. */
export class Dialogs {
  private shown?: { dialog: Dialog; since: number };
  private typedAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly chat: Chat,
    private readonly look: Look,
  ) {}

  /** How many requests wait behind the one that is shown. */
  get waiting(): number {
    return this.chat.session.requests.pending.length - 1;
  }

  get typing(): boolean {
    return performance.now() - this.typedAt < TYPING_PAUSE_MS;
  }

  /** The dialog to paint. It counts as seen from the first call on. */
  current(): Dialog | undefined {
    const [request] = this.chat.session.requests.pending;
    if (request !== this.shown?.dialog.request) {
      this.shown = request && {
        dialog: new Dialog(request, this.look, (answer) =>
          this.answer(request, answer),
        ),
        since: performance.now(),
      };
    }
    return this.shown?.dialog;
  }

  /** Called for each key that went to the editor. */
  noteTyping(hasDraft: boolean): void {
    this.typedAt = hasDraft ? performance.now() : Number.NEGATIVE_INFINITY;
  }

  /** Returns false for a key that belongs to the draft. */
  press(key: string, hasDraft: boolean): boolean {
    const dialog = this.current();
    if (!dialog || !this.shown) return false;
    if (isKey(key, 'escape', 'ctrl+c')) {
      dialog.cancel();
      return true;
    }
    if (dialog.navigate(key)) {
      this.noteTyping(false);
      return true;
    }
    if (dialog.writing) return dialog.press(key);
    if (this.typing) return false;
    if (performance.now() - this.shown.since < REACTION_MS)
      return isKey(key, 'enter') || (!hasDraft && dialog.answeredBy(key));
    // Half a sentence may well go on with "you" or "now".
    if (hasDraft && /^[yn]$/i.test(typedText(key))) return false;
    return dialog.press(key);
  }

  private answer(request: Request, answer: Answer): void {
    const { session } = this.chat;
    if (answer === 'unanswered' && request.callId) session.interrupt();
    session.requests.answer(request.id, answer);
  }
}
