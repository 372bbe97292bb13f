import { basename } from 'node:path';
import { isInside } from '../../platform/paths.ts';
import type {
  CommandAnalysis,
  CommandPart,
  Hazard,
} from './command/analysis.ts';
import { objectionTo, objectToRead } from './judge-path.ts';
import type { PermissionContext, Run } from './permissions.ts';
import { exposes, isInProject } from './places.ts';
import { isReplaceable } from './replaceable.ts';
import { literal, matchesCommand, type Rule } from './rule.ts';
import { allow, ask, deny, strictest, type Verdict } from './verdict.ts';

const SHELL = /\b(ba|z|da|fi|s)?sh\b/;

export async function judgeCommand(
  run: Run,
  context: PermissionContext,
): Promise<Verdict> {
  const line = new Line(run, await context.analyze(run), context);
  const objections = line.objections();
  if (objections.length === 0 && (await line.mayRunReadOnly()))
    return allow({ sandboxed: true, readOnly: true });
  const verdict = { ...(await line.byMode()), writes: line.analysis.writes };
  if (objections.length === 0) return verdict;
  // A plain reader needs no sandbox, but whatever a person is asked about gets one.
  const sandboxed =
    verdict.sandboxed ||
    (verdict.source !== 'rule' &&
      verdict.decision !== 'deny' &&
      (await line.canConfine()));
  return strictest([...objections, { ...verdict, sandboxed }]);
}

/** One command line, held against the rules and the mode. */
class Line {
  private readonly text: string;
  /** Those that allow it somewhere: outside the sandbox, or only in it. */
  private readonly allowRules: Rule[];
  private readonly spelledOut: boolean;

  constructor(
    private readonly run: Run,
    readonly analysis: CommandAnalysis,
    private readonly context: PermissionContext,
  ) {
    this.text = run.command.trim();
    this.allowRules = [
      ...this.rules('allow'),
      ...(run.unsandboxed ? [] : this.rules('sandboxed')),
    ];
    this.spelledOut = this.isSpelledOut(this.allowRules);
  }

  /** What holds whether or not there is a sandbox, or a general allow rule. */
  objections(): Verdict[] {
    const { analysis, context } = this;
    const { book } = context;
    if (analysis.catastrophe) {
      return [
        deny(`it would wipe ${analysis.catastrophe}, which no mode permits`),
      ];
    }
    const spellings = [
      this.text,
      ...analysis.parts.flatMap((part) => part.spellings),
    ];
    const restricted =
      book.about('deny', 'Bash').length + book.about('ask', 'Bash').length > 0;
    const mayChange = analysis.named.filter(
      (path) => !analysis.reads.includes(path),
    );
    const guardedEdit = objectionTo('Edit', mayChange, context);
    return [
      book.objection((list) =>
        book
          .about(list, 'Bash')
          .find((rule) => spellings.some((one) => matchesCommand(rule, one))),
      ),
      objectionTo('Edit', analysis.writes, context),
      guardedEdit &&
        !this.spelledOut &&
        ask(
          `it may change a file, and ${guardedEdit.reason}`,
          this.exactRule(),
        ),
      restricted &&
        (!this.run.typedInto || SHELL.test(this.run.typedInto)) &&
        analysis.hidesPrograms &&
        !this.spelledOut &&
        ask(
          'it hides what it runs from the deny and ask rules',
          this.exactRule(),
        ),
      ...analysis.named.map((path) => this.objectionToNaming(path)),
      ...(context.mode === 'full'
        ? []
        : analysis.parts.map((part) => this.objectionToPart(part))),
    ].filter((verdict) => typeof verdict === 'object');
  }

  async byMode(): Promise<Verdict> {
    const { mode, places, granted } = this.context;
    const { parts, writes, unclear } = this.analysis;
    const readOnly =
      !this.run.typedInto &&
      !unclear &&
      writes.length === 0 &&
      parts.every((part) => part.readOnly);
    if (mode === 'full') return allow({ readOnly });
    if ((readOnly || mode !== 'plan') && this.isAllowedBy(this.rules('allow')))
      return allow({
        readOnly,
        source: 'rule',
        sandboxed: Boolean(this.run.typedInto) && !this.run.unsandboxed,
      });

    const harmless = readOnly && this.readsOnlyProject();
    if (mode === 'plan' && !harmless) {
      return deny('plan mode runs only commands that read inside the project');
    }
    if (this.run.unsandboxed)
      return ask('it would run outside the sandbox', ...this.neededRules());
    // Even to read, git runs what the repository's configuration names.
    if (harmless && !parts.some(({ text }) => /^git\b/.test(text)))
      return allow({ readOnly });
    const sandboxed = await this.canConfine();
    if (harmless || (sandboxed && mode === 'auto'))
      return allow({ sandboxed, readOnly });
    if (sandboxed && this.isAllowedBy(this.allowRules))
      return allow({ sandboxed, readOnly, source: 'rule' });
    if (sandboxed && granted.sandboxedCommands)
      return allow({ sandboxed, readOnly, source: 'user' });
    if (this.text === this.context.check && !this.run.typedInto)
      return allow({ sandboxed, readOnly, source: 'user' });
    const lack = exposes(places.cwd, places)
      ? "the project holds the home folder or minicode's own, so no sandbox can guard them"
      : 'there is no sandbox to run it in';
    const reason = readOnly
      ? 'it reads outside the project'
      : 'it is not known to be read-only';
    return {
      ...ask(mode === 'auto' ? lack : reason, ...this.neededRules()),
      sandboxed,
    };
  }

  /** In plan mode, a command that is not known to only read may run where it cannot write. */
  async mayRunReadOnly(): Promise<boolean> {
    const { mode, places } = this.context;
    const { parts, writes, unclear } = this.analysis;
    // What is plainly a reader or a writer gets its answer without a try.
    const isReader =
      !unclear && writes.length === 0 && parts.every((part) => part.readOnly);
    const isWriter = writes.some((path) => isInProject(path, places));
    if (mode !== 'plan' || !this.run.readOnlySandbox || isReader || isWriter)
      return false;
    return this.canConfine();
  }

  async canConfine(): Promise<boolean> {
    const { mode, places, hasSandbox } = this.context;
    if (mode === 'full' || this.run.unsandboxed || exposes(places.cwd, places))
      return false;
    return hasSandbox();
  }

  /** Typed text is no command line, so only a rule for a whole tool allows it. */
  private rules(list: 'allow' | 'sandboxed'): Rule[] {
    const { book } = this.context;
    const rules = book.about(list, 'Bash');
    if (!this.run.typedInto) return rules;
    return [...rules, ...book.about(list, 'BashInput')].filter(
      ({ specifier }) => !specifier,
    );
  }

  /** Whether a rule gives this very line, and so names all that is in it. */
  private isSpelledOut(rules: readonly Rule[]): boolean {
    return rules.some(({ specifier }) => specifier === literal(this.text));
  }

  /** An earlier part of the line could put something else where the removal looks. */
  private removesOnlyReplaceable({ removes }: CommandPart): boolean {
    const { parts, unclear } = this.analysis;
    const moves = parts.some(({ spellings }) =>
      spellings.some((one) => /^(mv|ln|git mv) /.test(one)),
    );
    if (!removes || unclear || moves || this.run.typedInto) return false;
    // A rule that runs the line outside the sandbox must name the removal itself.
    if (this.isAllowedBy(this.rules('allow'))) return false;
    return isReplaceable(removes, this.context.places);
  }

  private objectionToNaming(path: string): Verdict | undefined {
    const objection = objectToRead([path], this.context);
    if (!objection?.rules.length) return objection;
    const named = this.allowRules.some(
      (rule) =>
        rule.specifier?.includes(basename(path)) &&
        this.analysis.parts.some((part) => matchesCommand(rule, part.text)),
    );
    return named || this.spelledOut ? undefined : objection;
  }

  private objectionToPart(part: CommandPart): Verdict | undefined {
    const hazard = part.hazards.find(
      (one) => one.kind === 'destructive' && !this.covers(part, [one]),
    );
    if (!hazard || this.spelledOut || this.removesOnlyReplaceable(part))
      return undefined;
    return ask(`it ${hazard.reason}`, this.exactRule());
  }

  private isAllowedBy(rules: Rule[]): boolean {
    if (this.isSpelledOut(rules) || rules.some(({ specifier }) => !specifier))
      return true;
    const { parts, writes, unclear } = this.analysis;
    const rest = parts.filter(
      (part) => !this.covers(part, part.hazards, rules),
    );
    return (
      !unclear &&
      writes.length === 0 &&
      rest.length < parts.length &&
      rest.every((part) => part.readOnly) &&
      (rest.length === 0 || this.readsOnlyProject())
    );
  }

  private covers(
    part: CommandPart,
    hazards: readonly Hazard[],
    rules = this.allowRules,
  ): boolean {
    const wanted = hazards.flatMap(({ words }) => words);
    return rules.some((rule) => {
      const words = rule.specifier?.replace(/:\*$/, '').split(/[\s*=]+/) ?? [];
      const exact = rule.specifier === literal(part.text);
      return (
        exact ||
        (matchesCommand(rule, part.text) &&
          wanted.every((word) => words.includes(word)))
      );
    });
  }

  private readsOnlyProject(): boolean {
    const { places } = this.context;
    const open = [places.cwd, ...places.added, ...places.readable];
    return this.analysis.reads.every(
      (path) =>
        open.some((folder) => isInside(folder, path)) && !exposes(path, places),
    );
  }

  private neededRules(): string[] {
    if (this.run.typedInto) return ['BashInput'];
    const { parts, writes, unclear } = this.analysis;
    const needed = parts.filter(
      (part) => !part.readOnly && !this.covers(part, part.hazards),
    );
    const plain =
      !unclear &&
      writes.length === 0 &&
      needed.length > 0 &&
      this.readsOnlyProject() &&
      needed.every((part) => part.hazards.length === 0);
    return plain ? [...new Set(needed.map(ruleFor))] : [this.exactRule()];
  }

  private exactRule(): string {
    return `Bash(${literal(this.text)})`;
  }
}

function ruleFor({ pattern, text }: CommandPart): string {
  return `Bash(${pattern === text ? literal(text) : pattern})`;
}
