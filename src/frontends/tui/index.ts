/**
 * The terminal UI.
 *
 * A key goes to the open dialog (dialogs.ts) or to the editor (input/), which
 * hands a finished line to chat.ts. The session's events come back through
 * feed.ts, which makes transcript items of them. render/ draws the items,
 * layout.ts stacks what is still changing, and screen/ writes to the terminal.
 * attention.ts calls a user who is in another window.
 *
 * plain.ts takes the place of all this on a dumb terminal.
 */
import type { Session } from '../../agent/session.ts';
import type { App } from '../../app/app.ts';
import type { Translate } from '../../protocol/language.ts';
import { Chat, type ExitAction } from './chat.ts';
import { Dialogs } from './dialogs.ts';
import { Composer } from './input/composer.ts';
import { Keyboard } from './input/keyboard.ts';
import { compose } from './layout.ts';
import { Look } from './look.ts';
import { Display } from './screen/display.ts';
import { Tty } from './screen/tty.ts';
import { offerTerminal } from './user-terminal.ts';

interface TuiOptions {
  app: App;
  session: Session;
  /** Sent at once. */
  prompt?: string;
  /** Runs /resume first. */
  pickSession?: boolean;
  notices: string[];
  t: Translate;
}

interface TuiResult {
  /** The current one, which a command may have switched. */
  session: Session;
  action: ExitAction;
}

/** Owns the terminal until the user leaves, or asks for the wizard. */
export async function runTui(options: TuiOptions): Promise<TuiResult> {
  const { app, session, prompt, pickSession, notices, t } = options;
  const { config, host } = app;
  const ended = Promise.withResolvers<ExitAction>();
  const look = new Look(config, t);
  const tty = new Tty();
  const display = new Display(tty, look, {
    fullscreen: config.get((all) => all.fullscreen) ?? false,
    frame: (size) => compose({ look, chat, composer, dialogs, keyboard }, size),
  });
  const chat = new Chat(session, display, look, config, ended.resolve);
  const dialogs = new Dialogs(chat, look);
  const composer = new Composer({ chat, look, host, tty, display });
  const keyboard = new Keyboard({ chat, composer, dialogs, display, tty });

  tty.open(display, (key) => {
    offerTerminal(chat.session, tty, config);
    chat.attention.noteKey(chat.session);
    keyboard.press(key);
  });
  try {
    chat.open(notices);
    display.paint();
    void (async () => {
      if (pickSession) await chat.submit('/resume');
      if (prompt) await chat.send(prompt);
    })();
    const action = await ended.promise;
    return { session: chat.session, action };
  } finally {
    chat.close();
    display.finish();
    tty.close();
  }
}
