import { Terminal } from '@xterm/headless';
import { REACTION_MS } from '../../src/frontends/tui/dialogs.ts';
import { executable } from './minicode.ts';

const WAIT_LIMIT_MS = 15_000;

/** The compiled program in a real pseudo-terminal, on a `machine`. Use with `await using`. */
export function terminal(
  box,
  args = [],
  { cols = 80, rows = 24, env = {}, program = executable() } = {},
) {
  const screen = new Terminal({
    cols,
    rows,
    scrollback: 100_000,
    allowProposedApi: true,
  });
  const chunks = [];
  const child = Bun.spawn([program, ...args], {
    cwd: box.cwd,
    env: { TERM: 'xterm-256color', LANG: 'en_US.UTF-8', ...box.env, ...env },
    terminal: {
      cols,
      rows,
      data(_, bytes) {
        chunks.push(Buffer.from(bytes));
        screen.write(chunks.at(-1));
      },
    },
  });
  screen.onData(
    (answer) => child.exitCode === null && child.terminal.write(answer),
  );

  /** The scrollback and the screen. */
  const text = () => {
    const { active } = screen.buffer;
    return Array.from({ length: active.length }, (_, y) =>
      active.getLine(y).translateToString(true),
    )
      .join('\n')
      .trimEnd();
  };

  return {
    child,
    screen,
    text,
    /** Every byte that the program wrote. */
    raw: () => Buffer.concat(chunks).toString(),
    type: (keys) => child.terminal.write(keys),
    resize(width, height) {
      screen.resize(width, height);
      child.terminal.resize(width, height);
    },
    /** Takes a string, a RegExp, or a function of the text. */
    async waitFor(wanted) {
      const holds = () =>
        typeof wanted === 'function'
          ? wanted(text())
          : wanted instanceof RegExp
            ? wanted.test(text())
            : text().includes(wanted);
      const deadline = Date.now() + WAIT_LIMIT_MS;
      while (!holds()) {
        if (Date.now() > deadline)
          throw new Error(`Never saw ${wanted} in:\n${text()}`);
        await Bun.sleep(10);
      }
    },
    /** A dialog ignores answers until it has been shown for a set time. */
    async waitForDialog(wanted) {
      await this.waitFor(wanted);
      await Bun.sleep(REACTION_MS + 1);
    },
    async [Symbol.asyncDispose]() {
      child.kill();
      await child.exited;
      child.terminal.close();
    },
  };
}
