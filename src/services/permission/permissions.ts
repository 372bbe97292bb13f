/**
 * Permissions decide whether a tool call is allowed, asked about or denied.
 *
 * A tool declares its accesses. `judge` gives each a verdict.ts, and the
 * strictest wins. Deny and ask rules come first, then the guards for keys and
 * secret files, and then allow rules and the mode. The kernel asks the user.
 *
 * - judge-path.ts judges reads and writes, by the folders in places.ts.
 * - judge-command.ts judges a command line, which command/ takes apart into its
 *   programs, paths and hazards without running it.
 * - judge-opening.ts judges what a sandboxed command asks to have opened.
 * - rulebook.ts holds the rules. rule.ts parses one, and path-rule.ts matches paths.
 */
import { relative, resolve } from 'node:path';
import { UsageError } from '../../platform/errors.ts';
import { isFolder } from '../../platform/find-file.ts';
import { realPath } from '../../platform/paths.ts';
import type { SandboxScope } from '../../platform/sandbox/index.ts';
import type { Access, Opening } from '../../protocol/access.ts';
import type { JsonObject } from '../../protocol/message.ts';
import type { CommandAnalysis } from './command/analysis.ts';
import { deniesHost, judgeOpening } from './judge-opening.ts';
import { judgeRead, judgeWrite, objectToRead } from './judge-path.ts';
import { MODES, type Mode } from './modes.ts';
import { exposes, type Places } from './places.ts';
import {
  matchesHost,
  matchesSubject,
  type Rule,
  type RuleList,
} from './rule.ts';
import { Rulebook, type RuleTexts } from './rulebook.ts';
import { allow, ask, deny, strictest, type Verdict } from './verdict.ts';

export type Run = Extract<Access, { kind: 'run' }>;

/** What the user has approved: edits until the turn ends, the rest for the session. */
interface Grants {
  allEdits: boolean;
  files: Set<string>;
  sandboxedCommands: boolean;
  openings: Opening[];
}

/** What the user has approved for a project's later sessions too. */
export interface Approvals {
  /** A command that one of these allows runs outside the sandbox. */
  allow?: string[];
  sandboxed?: string[];
  openings?: Opening[];
}

/** What permissions enforce of a team's policy. */
interface PermissionPolicy {
  modes: readonly Mode[];
  requireSandbox: boolean;
  /** Throws for a mode that is not among `modes`. */
  checkMode(mode: Mode): void;
  allowsHost(address: string): boolean;
}

/** All that a judgement of one access goes by. */
export interface PermissionContext {
  mode: Mode;
  places: Places;
  book: Rulebook;
  granted: Grants;
  /** An allow rule gives the bare name of the tool that is being called. */
  toolAllowed: boolean;
  policy?: PermissionPolicy;
  /** The command of `--check`, which may run even where there is no sandbox. */
  check?: string;
  analyze(run: Run): Promise<CommandAnalysis>;
  hasSandbox(): Promise<boolean>;
}

/** Where a child works that has a git worktree of its own. */
interface ChildWorktree {
  cwd: string;
  outputDir: string;
}

interface PermissionSetup {
  mode: Mode;
  policy?: PermissionPolicy;
  check?: string;
  places: Places;
  rules: RuleTexts;
  openings?: readonly Opening[];
  sandbox: Pick<SandboxScope, 'outputDir' | 'reservedPorts'> & {
    exists(scope: SandboxScope): Promise<boolean>;
  };
  save(approvals: Approvals): Promise<void>;
}

/** Decides what a session's tool calls may touch. */
export class Permissions {
  #mode: Mode = 'plan';
  readonly places: Places;
  readonly book: Rulebook;
  readonly granted: Grants;
  /** What the session's sandbox goes by. */
  readonly sandboxScope: SandboxScope;
  /** While set, the mode is `plan`, here and for every child. */
  readOnly = false;
  /** In a child's worktree: those of the checkout that it came from, whose deny rules hold too. */
  private readonly origin?: Permissions;
  /** Several parts ask about one call's command, and should get one answer. */
  private readonly analyses = new WeakMap<Run, Promise<CommandAnalysis>>();

  constructor(
    private readonly setup: PermissionSetup,
    private readonly parent?: Permissions,
  ) {
    this.mode = setup.mode;
    this.places = setup.places;
    const isAtHome = parent?.places === this.places;
    this.origin = isAtHome ? parent.origin : parent;
    this.book = isAtHome
      ? parent.book
      : new Rulebook(setup.rules, setup.places);
    this.granted = parent?.granted ?? {
      allEdits: false,
      files: new Set(),
      sandboxedCommands: false,
      openings: [],
    };
    const { outputDir, reservedPorts } = setup.sandbox;
    this.sandboxScope = isAtHome
      ? parent.sandboxScope
      : {
          cwd: this.places.cwd,
          scripts: this.places.scripts,
          readable: this.places.readable,
          openings: this.granted.openings,
          forbids: (host, port) =>
            deniesHost(this.book, host) ||
            setup.policy?.allowsHost(`http://${host}:${port}`) === false,
          outputDir,
          reservedPorts,
        };
    for (const opening of parent ? [] : (setup.openings ?? [])) {
      // A configured folder may be absent on this computer, which is named at the start.
      if (opening.type !== 'project' || isFolder(opening.value))
        this.open(opening);
    }
  }

  /** For a child: the same rules and approvals, and whatever mode is in force here. */
  derive(readOnly = false, worktree?: ChildWorktree): Permissions {
    const setup = worktree ? this.setupIn(worktree) : this.setup;
    return Object.assign(new Permissions(setup, this), { readOnly });
  }

  /** The same rules for the same paths of another checkout. */
  private setupIn({ cwd, outputDir }: ChildWorktree): PermissionSetup {
    const { places, setup } = this;
    const moved = (path: string): string =>
      resolve(cwd, relative(places.cwd, path));
    const lists = Object.entries(this.book.rules).map(([list, rules]) => [
      list,
      rules.map(({ text }) => text),
    ]);
    const scripts = places.scripts ?? [];
    return {
      ...setup,
      rules: Object.fromEntries(lists),
      places: {
        ...places,
        cwd,
        root: moved(places.root),
        outerRoots: places.outerRoots?.map(moved),
        scripts: [...scripts, ...scripts.map(moved)],
      },
      sandbox: { ...setup.sandbox, outputDir },
    };
  }

  get mode(): Mode {
    return this.readOnly ? 'plan' : (this.parent?.mode ?? this.#mode);
  }

  set mode(mode: Mode) {
    this.setup.policy?.checkMode(mode);
    this.#mode = mode;
  }

  /** Steps to the next allowed mode; never to `full`, which takes a clear wish. */
  cycleMode(): void {
    const modes: Mode[] = MODES.filter(
      (mode) =>
        mode !== 'full' && (this.setup.policy?.modes.includes(mode) ?? true),
    );
    this.mode =
      modes[(modes.indexOf(this.mode) + 1) % modes.length] ?? this.mode;
  }

  async judge(
    tool: string,
    accesses: readonly Access[],
    input: JsonObject = {},
  ): Promise<Verdict> {
    const context = this.context(Boolean(this.bareRule('allow', tool)));
    const verdicts = await Promise.all(
      accesses.map((access) => judgeAccess(tool, access, context)),
    );
    const objection = this.book.objection((list) =>
      this.book
        .about(list, tool)
        .find((rule) => !rule.specifier || matchesSubject(rule, tool, input)),
    );
    const atOrigin = await this.origin?.judge(tool, accesses, input);
    if (atOrigin?.decision === 'deny' && atOrigin.source === 'rule')
      return atOrigin;
    return this.underPolicy(
      accesses,
      strictest(objection ? [objection, ...verdicts] : verdicts),
    );
  }

  get requiresSandbox(): boolean {
    return this.setup.policy?.requireSandbox ?? false;
  }

  /** Where the policy requires the sandbox, a command runs there or not at all, whoever allowed it. */
  async underPolicy(
    accesses: readonly Access[],
    verdict: Verdict,
  ): Promise<Verdict> {
    const runs = accesses.filter((access) => access.kind === 'run');
    if (
      !this.requiresSandbox ||
      runs.length === 0 ||
      verdict.decision === 'deny'
    )
      return verdict;
    if (runs.some(({ unsandboxed }) => unsandboxed))
      return deny('the policy lets no command leave the sandbox');
    const { places, hasSandbox } = this.context(false);
    if (exposes(places.cwd, places) || !(await hasSandbox()))
      return deny('the policy requires a sandbox, and there is none here');
    return { ...verdict, sandboxed: true };
  }

  /** A tool that is denied outright is not offered to the model. */
  hides(tool: string): boolean {
    return Boolean(this.bareRule('deny', tool));
  }

  /** Whether a search may show a file that it comes across. */
  mayRead(path: string): boolean {
    if (this.origin?.mayRead(path) === false) return false;
    // Even `full` keeps secrets out of a search that did not ask for them.
    return !objectToRead([path, realPath(path)], {
      ...this.context(false),
      mode: 'auto',
    });
  }

  /** The paths that a command is judged by. */
  async namedIn(run: Run): Promise<string[]> {
    return (await this.analyze(run)).named;
  }

  /** With `sandboxed`, the rules about commands hold only in the sandbox. */
  async allowFromNowOn(
    rules: readonly string[],
    sandboxed = false,
  ): Promise<void> {
    const lists = Object.groupBy(rules, (rule) =>
      sandboxed && /^Bash(Input)?\b/.test(rule) ? 'sandboxed' : 'allow',
    );
    this.book.add('allow', lists.allow ?? []);
    this.book.add('sandboxed', lists.sandboxed ?? []);
    await this.setup.save(lists);
  }

  /** Holds for the rest of the session. */
  open(opening: Opening): void {
    const { type, value } = opening;
    const isGuarded =
      type === 'project' || (type === 'write' && this.requiresSandbox);
    if (isGuarded && exposes(value, this.places)) {
      throw new UsageError(
        `${value} holds the home folder or minicode's own, so it cannot be added. Add a folder inside it.`,
      );
    }
    if (this.granted.openings.some((one) => Bun.deepEquals(one, opening)))
      return;
    this.granted.openings.push(opening);
    if (type === 'project') this.places.added.push(value);
  }

  async openFromNowOn(opening: Opening): Promise<void> {
    this.open(opening);
    await this.setup.save({ openings: [opening] });
  }

  endTurn(): void {
    this.granted.allEdits = false;
    this.granted.files.clear();
  }

  private analyze(run: Run): Promise<CommandAnalysis> {
    return this.analyses.getOrInsertComputed(run, async () => {
      const { analyzeCommand } = await import('./command/index.ts');
      return analyzeCommand(run.command, run.dialect, this.places);
    });
  }

  private bareRule(list: RuleList, tool: string): Rule | undefined {
    return this.book.about(list, tool).find(({ specifier }) => !specifier);
  }

  private context(toolAllowed: boolean): PermissionContext {
    const { mode, places, book, granted } = this;
    return {
      mode,
      places,
      book,
      granted,
      toolAllowed,
      policy: this.setup.policy,
      check: this.setup.check,
      analyze: (run) => this.analyze(run),
      hasSandbox: () => this.setup.sandbox.exists(this.sandboxScope),
    };
  }
}

async function judgeAccess(
  tool: string,
  access: Access,
  context: PermissionContext,
): Promise<Verdict> {
  switch (access.kind) {
    case 'read':
      return judgeRead(access.path, context);
    case 'write':
      return judgeWrite(access.path, context);
    case 'run':
      return (await import('./judge-command.ts')).judgeCommand(access, context);
    case 'reach':
      return judgeReach(access, context);
    case 'open':
      return judgeOpening(access.opening, access.via, context);
    case 'opaque':
      if (context.mode === 'plan')
        return deny('plan mode runs no tool that could change things');
      if (context.mode === 'full') return allow();
      return context.toolAllowed
        ? allow({ source: 'rule' })
        : ask('it could do anything', tool);
  }
}

function judgeReach(
  { url, isOwnServer }: Extract<Access, { kind: 'reach' }>,
  { mode, book, toolAllowed, policy }: PermissionContext,
): Verdict {
  if (!isOwnServer && policy?.allowsHost(url) === false)
    return deny(`the policy does not allow the host ${URL.parse(url)?.host}`);
  const find = (list: RuleList): Rule | undefined =>
    book.about(list, 'WebFetch').find((rule) => matchesHost(rule, url));
  const objection = book.objection(find);
  if (objection) return objection;
  if (mode === 'full') return allow({ readOnly: true });
  if (toolAllowed || find('allow'))
    return allow({ readOnly: true, source: 'rule' });
  if (mode === 'plan') return deny('plan mode connects to nothing');
  if (isOwnServer) return allow({ readOnly: true });
  const host = URL.parse(url)?.hostname;
  return ask(`it connects to ${host}`, `WebFetch(domain:${host})`);
}
