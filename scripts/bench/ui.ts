import { join } from 'node:path';
import { Terminal } from '@xterm/headless';
import type { Agent } from './agent.ts';
import { startModel } from './model.ts';
import { writeFiles } from './run.ts';

const SIZE = { cols: 100, rows: 30 };
/** No interface shows this letter by itself. */
const KEY = 'ж';
const RETYPE_MS = 10;
const TIME_LIMIT_MS = 60_000;
const LINUX_ECHO_FLAG = 0o10;

export interface OpenUi {
  pid: number;
  /** From spawn until the program first drew a typed key. */
  readyMs: number;
  /** Presses a key. Resolves to the milliseconds until it is drawn. */
  press(): Promise<number>;
  /** All that the program has written. */
  output(): string;
}

export function needsLinux(): string | undefined {
  return process.platform === 'linux' ? undefined : 'it needs Linux';
}

/** Opens the agent in a pseudo-terminal, and calls `job` once it takes keys. */
export async function withUi(
  agent: Agent,
  job: (ui: OpenUi) => Promise<number>,
): Promise<number> {
  using model = startModel(() => undefined);
  const { interactive, env, files = {} } = agent.launch(model.url);
  const cwd = join(agent.home, 'project');
  await writeFiles(agent.home, files);
  await writeFiles(cwd, { 'README.md': '# A project\n' });

  let output = '';
  let drawn = Promise.withResolvers<number>();
  const decoder = new TextDecoder();
  // An emulator answers the queries that a program may wait on at its start.
  const screen = new Terminal(SIZE);
  await using terminal = new Bun.Terminal({
    ...SIZE,
    data(_, bytes): void {
      const text = decoder.decode(bytes, { stream: true });
      if (text.includes(KEY)) drawn.resolve(performance.now());
      output += text;
      screen.write(text);
    },
  });
  screen.onData((answer) => terminal.closed || terminal.write(answer));
  // Now only the program can show a key.
  terminal.localFlags &= ~LINUX_ECHO_FLAG;

  const start = performance.now();
  const child = Bun.spawn(interactive, {
    cwd,
    env: {
      PATH: '/usr/bin:/bin',
      HOME: agent.home,
      TERM: 'xterm-256color',
      LANG: 'en_US.UTF-8',
      ...env,
    },
    terminal,
    detached: true,
    timeout: TIME_LIMIT_MS,
  });
  const ended = child.exited.then(() => {
    const last = Bun.stripANSI(output).slice(-2000);
    throw new Error(`${agent.name} ended, or drew no key:\n${last}`);
  });
  const nextDrawn = (): Promise<number> => Promise.race([drawn.promise, ended]);
  async function press(): Promise<number> {
    drawn = Promise.withResolvers();
    const pressed = performance.now();
    terminal.write(KEY);
    return (await nextDrawn()) - pressed;
  }

  // Some programs discard what was typed before they were ready.
  const typing = setInterval(() => terminal.write(KEY), RETYPE_MS);
  try {
    const ready = await nextDrawn().finally(() => clearInterval(typing));
    const { pid } = child;
    return await job({
      pid,
      readyMs: ready - start,
      press,
      output: () => output,
    });
  } finally {
    if (child.exitCode === null && !child.signalCode) process.kill(-child.pid);
    await child.exited;
  }
}
