import { createInterface } from 'node:readline/promises';
import type { Session } from '../../agent/session.ts';
import { type CommandResult, commandText } from '../../agent/slash.ts';
import { submit } from '../../agent/submit.ts';
import { messageOf } from '../../platform/errors.ts';
import { writeOut } from '../../platform/stdio.ts';
import type { Translate } from '../../protocol/language.ts';
import type { Answer, Request } from '../../protocol/request.ts';
import { type Item, Transcript } from '../../protocol/transcript.ts';
import { viewText } from '../../protocol/view.ts';
import type { runTui as runFullTui } from './index.ts';
import { expandShellLine } from './input/shell-line.ts';
import { reveal } from './text.ts';

const FOLDED_LINES = 3;

/** The terminal UI for a dumb terminal: whole lines, and no escape codes. */
export const runTui: typeof runFullTui = async ({
  session,
  prompt,
  pickSession,
  notices,
  t,
}) => {
  const ui = new LineUi(session, t);
  for (const notice of notices) writeOut(t(notice));
  try {
    let line = pickSession ? '/resume' : prompt;
    while (true) {
      const action = await ui.submit(line ?? (await ui.read('> ')) ?? '/exit');
      if (action) return { session: ui.session, action };
      line = undefined;
    }
  } finally {
    ui.close();
  }
};

class LineUi {
  private readonly input = createInterface({
    input: process.stdin,
    output: process.stdout,
    terminal: false,
  });
  /** Ends the wait for a line. */
  private reading = new AbortController();
  private closed = false;
  private unwatch: () => void;

  constructor(
    public session: Session,
    private readonly t: Translate,
  ) {
    this.unwatch = this.watch();
    this.input.on('close', () => {
      this.closed = true;
      this.reading.abort();
    });
    for (const signal of ['SIGTERM', 'SIGHUP'])
      process.once(signal, () => process.exit(130));
    process.on('SIGINT', this.onInterrupt);
  }

  /** Lines typed while nothing asks are dropped, so they answer nothing. */
  async read(label: string): Promise<string | undefined> {
    if (this.closed) return undefined;
    this.reading = new AbortController();
    return this.input
      .question(label, { signal: this.reading.signal })
      .catch(() => undefined);
  }

  async submit(line: string): Promise<'exit' | 'setup' | undefined> {
    if (!line.trim()) return undefined;
    try {
      const { command, turn } = await submit(
        this.session,
        { text: expandShellLine(line) },
        { afterCommand: (result) => this.follow(result) },
      );
      const { error } = (await turn) ?? {};
      if (error) writeOut(this.t(error));
      return command?.action;
    } catch (error) {
      writeOut(this.t(messageOf(error)));
      return undefined;
    }
  }

  close(): void {
    process.off('SIGINT', this.onInterrupt);
    this.unwatch();
    this.input.close();
  }

  private follow(result: CommandResult): void {
    if (result.session) {
      this.unwatch();
      this.session = result.session;
      this.unwatch = this.watch();
    }
    const text = commandText(result);
    if (text) writeOut(this.t(text));
  }

  private readonly onInterrupt = (): void => {
    this.session.interrupt();
    this.reading.abort();
  };

  private watch(): () => void {
    const transcript = new Transcript();
    const { requests } = this.session;
    return this.session.subscribe((event) => {
      transcript.apply(event);
      for (const item of transcript.finished.splice(0)) {
        const text = this.describe(item);
        if (text) writeOut(text);
      }
      if (event.type === 'request_closed') this.reading.abort();
      if (event.type !== 'request') return;
      void this.ask(event.request).then((answer) =>
        requests.answer(event.request.id, answer),
      );
    });
  }

  private describe(item: Item): string {
    if (item.kind === 'text') return item.text;
    if (item.kind === 'notice') return this.t(item.text);
    if (item.kind !== 'call') return '';
    const lines = item.output
      .split('\n', FOLDED_LINES)
      .map((line) => `  ${line}`);
    return [`* ${item.name} ${item.title}`, ...lines].join('\n');
  }

  private async ask({
    title,
    detail = '',
    view,
    choices,
  }: Request): Promise<Answer> {
    const { t } = this;
    const options = choices.map((one, at) =>
      `${at + 1}. ${t(one.label)} ${one.detail ?? ''}`.trim(),
    );
    // What is to be approved must be seen whole, odd characters included.
    const body = view && reveal(viewText(view));
    writeOut(
      [t(title), t(detail), body, ...options].filter(Boolean).join('\n'),
    );
    while (true) {
      const typed = await this.read(`${t('Answer with a number:')} `);
      if (typed === undefined) return 'unanswered';
      const choice = choices[Number(typed) - 1];
      if (!choice) continue;
      const text = choice.takesText
        ? await this.read(`${t('Your words:')} `)
        : undefined;
      return { choice: choice.id, text };
    }
  }
}
