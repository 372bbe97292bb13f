import { perSession } from './extension.ts';

/** The user's own terminal, which a front end lends to a command that they typed. */
export interface UserTerminal {
  size: { columns: number; rows: number };
  /** Whether what a borrower prints stays on the screen afterwards. */
  keepsOutput: boolean;
  /** Passes raw keys to `onKeys` while `work` runs, which gets a way to print. */
  passThrough(
    onKeys: (bytes: Uint8Array) => void,
    work: (print: (bytes: Uint8Array) => void) => Promise<void>,
  ): Promise<void>;
  /** Asks the terminal to put `text` on its clipboard. It gives no answer. */
  copy(text: string): void;
}

export const terminalOf = perSession((): { terminal?: UserTerminal } => ({}));
