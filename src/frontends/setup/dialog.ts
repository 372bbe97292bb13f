import * as clack from '@clack/prompts';
import { printable } from '../../platform/clip.ts';
import {
  createTranslator,
  type Language,
  type Translate,
} from '../../protocol/language.ts';
import { MODEL_PHRASES } from '../../protocol/zh-models.ts';
import { PHRASES } from './zh.ts';

/** The user pressed Ctrl+C or Esc. */
export class Cancelled extends Error {}

export interface Option<T> {
  value: T;
  label: string;
  hint?: string;
}

const LONGEST_PLAIN_LIST = 12;
const GUTTER = 4;
const CTRL_C = '\x03';
const ESCAPE = '\x1b';

/** Questions and messages: translated, and free of a server's escape codes. */
export class Prompter {
  private readonly translate: Translate;

  constructor(private readonly language: Language) {
    this.translate = createTranslator(
      ...(language === 'zh' ? [MODEL_PHRASES, PHRASES] : []),
    );
  }

  begin(text: string): void {
    clack.intro(this.shown(text));
  }

  end(text: string): void {
    clack.outro(this.shown(text));
  }

  say(level: 'info' | 'success' | 'warn' | 'error', text: string): void {
    const width = (process.stdout.columns || 80) - GUTTER;
    clack.log[level](Bun.wrapAnsi(this.shown(text), width, { hard: true }));
  }

  /** The first option is selected. A `searchable` list filters if it is long. */
  async pick<T>(
    question: string,
    all: Option<T>[],
    { searchable = false } = {},
  ): Promise<T> {
    const list = {
      message: this.shown(question),
      maxItems: LONGEST_PLAIN_LIST,
      options: all.map(({ label, hint }, value) => ({
        value,
        label: this.shown(label),
        hint: hint && this.shown(hint),
      })),
    };
    const search = searchable && all.length > LONGEST_PLAIN_LIST;
    // Clack's line of key hints cannot be translated.
    const index = await (search
      ? clack.autocomplete(list)
      : clack.select({ ...list, showInstructions: this.language === 'en' }));
    const option = all[answered<number>(index)];
    return option ? option.value : this.pick(question, all, { searchable });
  }

  async text(
    question: string,
    problemWith?: (text: string) => string | undefined,
  ): Promise<string> {
    const answer = await clack.text({
      message: this.shown(question),
      validate: (text) => this.objection(text, problemWith),
    });
    return answered<string>(answer).trim();
  }

  async secret(question: string): Promise<string> {
    const answer = await clack.password({
      message: this.shown(question),
      validate: (text) => this.objection(text),
    });
    return answered<string>(answer).trim();
  }

  /**
   * Waits for `work`, and drops keys but Ctrl+C and Esc. Clack's spinner is not
   * used, since it ends the whole process on those.
   */
  async during<T>(
    label: string,
    work: (signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const stop = new AbortController();
    const onKeys = (keys: Buffer | string): void => {
      if (keys.includes(CTRL_C) || String(keys) === ESCAPE) stop.abort();
    };
    process.stdin.setRawMode(true).on('data', onKeys).resume();
    clack.log.step(this.shown(label));
    try {
      return await work(stop.signal).finally(() => {
        if (stop.signal.aborted) throw new Cancelled();
      });
    } finally {
      process.stdin.off('data', onKeys).setRawMode(false).pause();
    }
  }

  private objection(
    text = '',
    problemWith?: (text: string) => string | undefined,
  ): string | undefined {
    const problem = text.trim()
      ? problemWith?.(text.trim())
      : 'Type something, or press Ctrl+C to leave.';
    return problem && this.shown(problem);
  }

  private shown(text: string): string {
    return this.translate(printable(text));
  }
}

function answered<T>(answer: T | symbol): T {
  if (clack.isCancel(answer)) throw new Cancelled();
  return answer as T;
}
