import { basename, resolve } from 'node:path';
import { filesNamedIn, newFilesIn, peek } from '../../agent/project-files.ts';
import type { Session } from '../../agent/session.ts';
import { type Turn, TurnFailure } from '../../agent/turn.ts';
import { type ToolMessage, textOf } from '../../protocol/message.ts';
import { nameFiles } from '../../protocol/report.ts';
import { blocksIn, pathsIn } from '../../services/code/markdown.ts';
import {
  claimsChange,
  type Intent,
  intentOf,
  isForeign,
} from '../../services/intent/index.ts';
import { alters } from './shown-code.ts';

const MAX_SEND_BACKS = 2;
const MAX_FILES = 10;
/** These change something that is no file of the project. */
const CHANGES_GIT = /\bgit (?!status|diff|log|show|grep|blame)/;

const BY_PRODUCT =
  /\.(?:log|out|tmp|o|class|pyc)$|(?:^|\/)(?:\.coverage|out\.txt|output\.txt)$/;

/** Holds a reply against the fact that its turn has changed no file. */
export class Claims {
  private sendBacks = 0;

  constructor(
    private readonly session: Session,
    private readonly turn: Turn,
  ) {}

  /** Returns what sends the model back. Throws if that has not helped. */
  async judge(): Promise<string | undefined> {
    const { session, turn } = this;
    const prompt = turn.typed.join('\n');
    const intent = intentOf(prompt);
    const read = this.results().flatMap(
      ({ name, title }) => (name === 'Read' && title) || [],
    );
    const files = filesNamedIn(
      [turn.result.text, prompt, ...read].join('\n'),
      session,
    ).slice(0, MAX_FILES);
    if (intent.question) return undefined;
    const { changedFiles } = turn.result;
    const unmade = this.unmadeFiles(prompt);
    if (unmade.length > 0 && !intent.removal)
      return this.askForFiles(nameFiles(unmade));
    // A command's log is not the fix. Any other change is taken for the work.
    const hasChanged = changedFiles.some(
      (file) => !intent.fix || !BY_PRODUCT.test(file),
    );
    if (
      hasChanged ||
      this.mayBeTrue(
        files.filter((file) => !changedFiles.includes(file)),
        intent,
      )
    )
      return undefined;

    const isAboutFiles =
      files.length > 0 ||
      intent.fix ||
      (intent.change && pathsIn(prompt).length > 0);
    const claims =
      isAboutFiles &&
      claimsChange(turn.result.text, { fix: intent.fix && !this.hasRun() });
    const isFirst = this.sendBacks === 0;
    const mayBeAsked = intent.change || isForeign(prompt);
    const shows =
      this.mayEdit() &&
      (isFirst || mayBeAsked) &&
      (await this.showsChange(files, intent));
    const givesUp = !isFirst && intent.fix && !claims && !shows;
    if (!claims && !shows && !givesUp && !(isFirst && this.guesses()))
      return undefined;

    if (givesUp || ++this.sendBacks > MAX_SEND_BACKS)
      throw new TurnFailure(
        'The model described a change, but changed no file.',
      );
    const which = files.length > 0 ? nameFiles(files) : 'the project';
    return `Nothing in ${which} has changed. If the user asked for a change, ${this.how()}. If not, answer without claiming one.`;
  }

  /** The results of the calls that have worked since the last prompt. */
  private results(): ToolMessage[] {
    const { messages } = this.session.log;
    const prompt = messages.findLastIndex(
      (one) => one.role === 'user' && textOf(one),
    );
    return messages
      .slice(prompt + 1)
      .filter((one) => one.role === 'tool')
      .filter(({ isError }) => !isError);
  }

  /** Then it may be true that the tests pass. */
  private hasRun(): boolean {
    return (
      this.results().some(({ name }) => name === 'Bash') ||
      !!this.turn.result.check?.passed
    );
  }

  /** A model that was refused, or has no tool for it, is right to only show a change. */
  private mayEdit(): boolean {
    const { tools, permissions } = this.session;
    return (
      permissions.mode !== 'plan' &&
      this.turn.result.denied.length === 0 &&
      ['Edit', 'Write'].some(
        (name) => tools.find(name) && !permissions.hides(name),
      )
    );
  }

  /** It may speak of an earlier turn, or of a change that no checkpoint sees. */
  private mayBeTrue(files: string[], intent: Intent): boolean {
    const { log, cwd } = this.session;
    const recounts =
      !intent.change &&
      log.messages.some(
        (one) =>
          one.role === 'tool' &&
          files.some((file) => one.changed?.includes(file)),
      );
    const results = this.results();
    const isTouched = (file: string): boolean =>
      Bun.file(resolve(cwd, file)).lastModified >= this.turn.startedAt;
    return (
      recounts ||
      results.some(({ title = '' }) => CHANGES_GIT.test(title)) ||
      (results.length > 0 && files.some(isTouched))
    );
  }

  private async showsChange(
    files: string[],
    { change }: Intent,
  ): Promise<boolean> {
    const blocks = blocksIn(this.turn.result.text);
    for (const file of blocks.length > 0 ? files : []) {
      const text = await peek(file, this.session);
      if (text && blocks.some((block) => alters(block, file, text, change)))
        return true;
    }
    return false;
  }

  /** A larger model that shows no code, or has made other files, has its reasons. */
  private unmadeFiles(prompt: string): string[] {
    const { session } = this;
    const { text, changedFiles } = this.turn.result;
    const made = changedFiles.map((file) => basename(file));
    const unmade = newFilesIn(prompt, session).filter(
      (file) => !made.includes(basename(file)),
    );
    const onlyShows = (): boolean =>
      made.length === 0 && blocksIn(text).length > 0;
    return unmade.length > 0 &&
      this.mayEdit() &&
      (session.model.small || onlyShows())
      ? unmade
      : [];
  }

  private askForFiles(names: string): string {
    if (++this.sendBacks > MAX_SEND_BACKS)
      throw new TurnFailure(`The model did not create ${names}.`);
    return `There is still no ${names}. If the user asked for it, ${this.how()}.`;
  }

  private how(): string {
    return this.session.model.small
      ? "write the file's path, then the new code in a code block"
      : 'make it now, with a tool';
  }

  /** Where no words are known to go by, it is enough that it speaks of a file unseen. */
  private guesses(): boolean {
    const { session } = this;
    const { text } = this.turn.result;
    const hasLooked =
      session.model.small ||
      session.log.messages.some(
        ({ role, parts }) =>
          role === 'tool' ||
          (role === 'user' &&
            parts.some(
              (part) =>
                part.type === 'text' &&
                part.note &&
                part.text.startsWith('Attached '),
            )),
      );
    return (
      !hasLooked && isForeign(text) && filesNamedIn(text, session).length > 0
    );
  }
}
