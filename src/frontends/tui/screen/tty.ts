import { ProcessTerminal } from '@earendil-works/pi-tui/dist/terminal.js';
import type { Size } from './frame.ts';

export interface Painter {
  paint(): void;
  refresh(): void;
  clear(): void;
}

/** Holds the terminal's modes, and gives them back however minicode ends. */
export class Tty {
  /** False while another program has the terminal, and after the end. */
  active = false;
  private readonly terminal = new ProcessTerminal();
  private user?: { painter: Painter; onKey(key: string): void };

  /** Each ends through `process.exit`, whose listeners kill running commands. */
  private readonly endings = Object.entries({
    exit: () => this.release(),
    SIGHUP: () => process.exit(129),
    // While the terminal is lent, Ctrl+C is meant for the borrower.
    SIGINT: () => this.active && process.exit(130),
    SIGTERM: () => process.exit(143),
    uncaughtException: (error: unknown) => this.crash(error),
    unhandledRejection: (error: unknown) => this.crash(error),
  });

  get size(): Size {
    return { columns: this.terminal.columns, rows: this.terminal.rows };
  }

  open(painter: Painter, onKey: (key: string) => void): void {
    this.user = { painter, onKey };
    for (const [event, listener] of this.endings) process.on(event, listener);
    this.take();
  }

  close(): void {
    this.release();
    for (const [event, listener] of this.endings) process.off(event, listener);
  }

  /** Not through pi-tui, which can be told to copy all output to a file. */
  write(codes: string): void {
    process.stdout.write(codes);
  }

  async lend<T>(work: () => T | Promise<T>): Promise<T> {
    this.release();
    try {
      return await work();
    } finally {
      this.take();
      this.user?.painter.paint();
    }
  }

  /** Lends the terminal to a program that has a pseudo-terminal of its own. */
  passThrough(
    onKeys: (bytes: Uint8Array) => void,
    work: (print: (bytes: Uint8Array) => void) => Promise<void>,
  ): Promise<void> {
    const { stdin, stdout } = process;
    const onData = (keys: Buffer | string): void => onKeys(Buffer.from(keys));
    return this.lend(async () => {
      let last: number | undefined;
      stdin.setRawMode(true).on('data', onData).resume();
      try {
        await work((bytes) => {
          last = bytes.at(-1) ?? last;
          stdout.write(bytes);
        });
      } finally {
        if (last !== undefined && last !== 0x0a) stdout.write('\r\n');
        stdin.off('data', onData).setRawMode(false).pause();
      }
    });
  }

  /** Stops the whole job, as Ctrl+Z would, until the shell continues it. */
  suspend(): void {
    if (process.platform !== 'win32')
      void this.lend(() => process.kill(0, 'SIGTSTP'));
  }

  private take(): void {
    if (!this.user) return;
    const { painter, onKey } = this.user;
    this.active = true;
    this.terminal.start(onKey, () => painter.refresh());
  }

  private release(): void {
    if (!this.active) return;
    this.active = false;
    try {
      this.user?.painter.clear();
      this.terminal.stop();
    } catch {
      // After a hang-up there is no terminal left to restore.
    }
  }

  private crash(error: unknown): void {
    // A plugin's stray error has been reported, and is no reason to end.
    if (error instanceof Error && 'handled' in error) return;
    this.release();
    console.error(error);
    process.exit(1);
  }
}
