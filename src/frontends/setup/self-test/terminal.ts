import { join } from 'node:path';
import { tail } from '../../../platform/clip.ts';
import { type PipedProcess, startProcess } from '../../../platform/process.ts';
import { selfCommand } from '../../../platform/self.ts';
import {
  type CheckOutcome,
  ensure,
  eventually,
  type Scratch,
} from './scratch.ts';

const TYPED = 'self-test 你好';
const ANSWER_MS = 2000;
/** What the UI draws with, and what a wrong width would shift. */
const SAMPLES = { 'box lines': '─│●', Chinese: '中文', emoji: '✅' };

/** Runs the demo in the terminal UI, in a pseudo-terminal. */
export async function driveTerminalUi(scratch: Scratch): Promise<CheckOutcome> {
  const cwd = scratch.folder('terminal');
  const script = Bun.isStandaloneExecutable
    ? []
    : [join(import.meta.dir, '../../../main.ts')];
  // With an empty root it finds no baked configuration, whose servers it would start.
  const env = {
    ...scratch.env,
    MINICODE_ROOT: cwd,
    MINICODE_HOME: scratch.folder('unused'),
    TERM: 'xterm-256color',
    LC_ALL: 'C.UTF-8',
  };
  const chunks: Uint8Array[] = [];
  const start = (...args: string[]): PipedProcess =>
    startProcess(
      {
        argv: [...selfCommand(), ...script, ...args],
        cwd,
        env,
        terminal: { cols: 100, rows: 30 },
      },
      (chunk) => chunks.push(chunk),
    );
  const trial = start('--version');
  const hasStarted = (await trial.exited).code === 0;
  const isMute = !(await eventually(() => chunks.length > 0, ANSWER_MS));
  await trial.kill();
  if (hasStarted && isMute)
    return {
      status: 'warn',
      detail: "Not tested, as this system's pseudo-terminals give no output.",
    };
  const ui = start('--demo', '--permission-mode=plan');
  let code: number | undefined;
  void ui.exited.then((exit) => (code = exit.code));
  const screen = (): string => Bun.stripANSI(Buffer.concat(chunks).toString());
  // Windows redraws the screen, with cursor moves in place of spaces.
  const shows = (text: string): boolean =>
    screen().replace(/\s/g, '').includes(text.replace(/\s/g, ''));
  const expect = async (text: string, fault: string): Promise<void> => {
    await eventually(() => code !== undefined || shows(text));
    ensure(shows(text), `${fault}: ${tail(screen().trim(), 200)}`);
  };
  try {
    await expect('the tools were real', 'It did not draw the demo');
    ui.write(Buffer.from(TYPED));
    await expect(TYPED, 'It did not show what was typed');
    // Ctrl+U empties the draft and Ctrl+D leaves, once the turn has ended.
    const keys = setInterval(() => ui.write(Buffer.from('\x15\x04')), 200);
    await eventually(() => code !== undefined);
    clearInterval(keys);
    ensure(code === 0, `Ctrl+D did not end it cleanly (${code}).`);
  } finally {
    await ui.kill();
  }
  return {
    status: 'ok',
    detail: 'It drew a turn, took Chinese text, and left on Ctrl+D.',
  };
}

/** Asks the user's own terminal where its cursor is after each sample. */
export async function measureTerminal(): Promise<CheckOutcome> {
  const { stdin, stderr } = process;
  if (!stdin.isTTY || !stderr.isTTY)
    return { status: 'warn', detail: 'Not tested, as this is no terminal.' };
  let answer = '';
  const onData = (bytes: Buffer): unknown => (answer += bytes);
  const column = (): string | undefined => /\[\d+;(\d+)R/.exec(answer)?.[1];
  const wrong: string[] = [];
  stdin.setRawMode(true).on('data', onData).resume();
  try {
    for (const [name, sample] of Object.entries(SAMPLES)) {
      answer = '';
      stderr.write(`\r${sample}\x1b[6n\r\x1b[K`);
      if (!(await eventually(() => column() !== undefined, ANSWER_MS)))
        return { status: 'warn', detail: 'It does not report its cursor.' };
      if (Number(column()) !== Bun.stringWidth(sample) + 1) wrong.push(name);
    }
  } finally {
    stdin.off('data', onData).setRawMode(false).pause();
  }
  const size = `${stderr.columns} by ${stderr.rows}`;
  return wrong.length === 0
    ? { status: 'ok', detail: `${size}; characters have their right widths.` }
    : { status: 'warn', detail: `${size}; wrong widths: ${wrong.join(', ')}.` };
}
