import { maskText } from '../../agent/secrets.ts';
import type { Session } from '../../agent/session.ts';
import { type Instruction, Loader } from './loader.ts';
import { covers } from './scope.ts';
import type { InstructionSource } from './sources.ts';

/** Rules and imports may fill this share of the window, at three characters a token. */
const SHARE_OF_WINDOW = 0.4 * 3;

/** Which instructions one session's model has been given. */
export class Briefing {
  private starting: Instruction[] = [];
  /** Given in this step, and so not yet in the context. */
  readonly underWay = new Set<string>();
  private readonly warned = new Set<string>();

  constructor(private readonly session: Session) {}

  /** For the system prompt. */
  async opening(sources: readonly InstructionSource[]): Promise<string> {
    this.starting = await this.load(sources, [], true);
    return this.render(
      this.starting.filter(({ scope }) => /always|needed/.test(scope.when)),
    );
  }

  /**
   * What applies to `paths` and is not in the context. So what a compaction has
   * dropped comes back when work next goes there.
   */
  async forPaths(
    paths: readonly string[],
    sources: readonly InstructionSource[],
  ): Promise<string> {
    const given = this.starting.filter(({ scope }) => scope.when === 'always');
    const due = [...this.starting, ...(await this.load(sources, given))].filter(
      (one) =>
        !given.includes(one) &&
        (one.scope.when === 'always' ||
          paths.some(
            (path) =>
              one.scope.when === 'paths' &&
              covers(one.scope.patterns, one.base, path),
          )),
    );
    const fresh = due.filter(({ path }) => {
      const isKnown = this.underWay.has(path) || this.isInContext(path);
      this.underWay.add(path);
      return !isKnown;
    });
    return this.render(fresh);
  }

  private async load(
    sources: readonly InstructionSource[],
    known: readonly Instruction[],
    strict = false,
  ): Promise<Instruction[]> {
    const loader = new Loader(this.session.permissions, known);
    const loaded = await loader.load(sources, strict);
    for (const { path, reason } of loader.skipped)
      this.warn(`Skipped ${path}: ${reason}.`);
    return loaded;
  }

  private isInContext(path: string): boolean {
    return this.session.context
      .messages()
      .some(({ parts }) =>
        parts.some(
          (part) =>
            part.type === 'text' &&
            part.note &&
            part.text.includes(headingOf(path)),
        ),
      );
  }

  private async render(all: readonly Instruction[]): Promise<string> {
    const { contextWindow } = this.session.model;
    const isMain = ({ format, importedBy }: Instruction): boolean =>
      format === 'plain' && !importedBy;
    let room = all
      .filter(isMain)
      .reduce(
        (left, { text }) => left - text.length,
        contextWindow * SHARE_OF_WINDOW,
      );
    const sections: string[] = [];
    for (const one of all) {
      const { path, scope, text, importedBy } = one;
      const heading = headingOf(path);
      if (scope.when === 'needed') {
        if (!importedBy)
          sections.push(`${heading} read them for: ${scope.description}`);
      } else if (isMain(one) || text.length <= room) {
        if (!isMain(one)) room -= text.length;
        // An import may be any file, so it is masked as Read's result would be.
        const shown = importedBy ? await maskText(this.session, text) : text;
        sections.push(`${heading}\n${shown}`);
      } else {
        sections.push(`${heading} too long to show. Read them if need be.`);
        this.warn(
          `${path} does not fit a window of ${contextWindow} tokens, so the model is only told of it.`,
        );
      }
    }
    return this.session.setup.redact(sections.join('\n\n'));
  }

  /** A child reads the same files as its parent, who has been told. */
  private warn(text: string): void {
    if (!this.warned.has(text) && !this.session.parent)
      this.session.notify('warning', text);
    this.warned.add(text);
  }
}

function headingOf(path: string): string {
  return `Instructions from ${path}:`;
}
