import { foregroundJobs } from '../../features/shell/jobs.ts';
import type { Chat } from './chat.ts';
import type { Dialogs } from './dialogs.ts';
import type { Composer } from './input/composer.ts';
import type { Keyboard } from './input/keyboard.ts';
import type { Look } from './look.ts';
import type { ScreenFrame, Size } from './screen/frame.ts';
import { wrap } from './text.ts';

interface Parts {
  look: Look;
  chat: Chat;
  composer: Composer;
  dialogs: Dialogs;
  keyboard: Keyboard;
}

/** Stacks all that lies under the finished transcript. */
export function compose(parts: Parts, { columns, rows }: Size): ScreenFrame {
  const { look, chat, composer, dialogs, keyboard } = parts;
  const { feed, activity, status, session } = chat;
  const footer = keyboard.hint
    ? wrap(look.t(keyboard.hint), columns - 2).map(
        (line) => `  ${look.theme.dim(line)}`,
      )
    : [status.line(session, activity.speed, columns)];

  const dialog = dialogs.current();
  if (dialog) {
    const draft = composer.empty ? [] : composer.lines(columns, dialogs.typing);
    const below = ['', ...draft, ...footer];
    const room = { columns, rows: rows - below.length - 1 };
    return {
      live: feed.live(dialog.request.callId),
      controls: ['', ...dialog.lines(room, dialogs.waiting), ...below],
    };
  }
  const progress = [
    ...activity.lines(foregroundJobs(session).size > 0),
    ...feed.pendingLines(session.queued),
  ];
  return {
    live: feed.live(),
    controls: [
      ...(progress.length > 0 ? ['', ...progress] : []),
      '',
      ...composer.lines(columns, true),
      '',
      ...footer,
    ],
  };
}
