import type { Session } from '../../agent/session.ts';
import { terminalOf } from '../../agent/terminal.ts';
import type { Config } from '../../services/config/index.ts';
import { copyCodes } from './screen/codes.ts';
import type { Tty } from './screen/tty.ts';

/** Lets the next `!` or `/copy` command of this session have the terminal, at its present size. */
export function offerTerminal(
  session: Session,
  tty: Tty,
  config: Config,
): void {
  terminalOf(session).terminal = {
    size: tty.size,
    keepsOutput: !config.get((all) => all.fullscreen),
    passThrough: (onKeys, work) => tty.passThrough(onKeys, work),
    copy: (text) => tty.write(copyCodes(text)),
  };
}
