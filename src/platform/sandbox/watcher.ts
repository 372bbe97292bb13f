import { lstatSync } from 'node:fs';
import { dirname } from 'node:path';
import { Guard, type GuardFindings } from './guard.ts';
import type { Helper } from './helper.ts';
import { isWithin, type PathRule, ruleAt } from './plan.ts';
import type { Planner } from './planner.ts';

/** How often guarded files are checked while anything runs. */
const WATCH_MS = 250;

/** Runs a session's guards for as long as a sandboxed process lives, and knows who could have written where. */
export class Watcher {
  readonly #guards = new Map<string, Guard>();
  /** The containers that have run something since the last check. */
  readonly #active = new Set<Helper>();
  /** Each container's read-only mounts that are still in place, with their identities. */
  readonly #locks = new WeakMap<Helper, Map<string, string>>();
  readonly #undone = new Set<string>();
  readonly #kept = new Set<string>();
  /** The exits of the commands that somebody is waiting for. */
  readonly #foreground = new Set<Promise<unknown>>();
  #timer: Timer | undefined;

  constructor(
    private readonly planner: Planner,
    private readonly setup: Omit<
      ConstructorParameters<typeof Guard>[1],
      'isChangeable'
    >,
  ) {}

  /** Settles what has happened so far, and returns the guarded paths outside git's folders. */
  prepare(isNewCommand: boolean): string[] {
    if (this.#active.size > 0) this.check();
    else for (const guard of this.#guards.values()) guard.accept();
    for (const guard of isNewCommand ? this.#guards.values() : [])
      guard.commandStart = Date.now();
    for (const project of this.planner.projects()) {
      if (this.#guards.has(project.path)) continue;
      const isChangeable = (path: string): boolean =>
        this.planner.isChangeable(path);
      this.#guards.set(
        project.path,
        new Guard(project, { ...this.setup, isChangeable }),
      );
    }
    return this.#paths();
  }

  /** To be called when the container has just started. */
  add(helper: Helper): void {
    const { rules } = helper.plan;
    const isLock = ({ path, access }: PathRule): boolean =>
      access === 'read' && ruleAt(rules, dirname(path))?.access === 'write';
    this.#locks.set(
      helper,
      new Map(rules.filter(isLock).map(({ path }) => [path, identityOf(path)])),
    );
  }

  /** Call it as a command starts, after `prepare`. Resolves to what was undone while it ran. */
  async watch(
    helper: Helper,
    exited: Promise<unknown>,
    detached?: Promise<void>,
  ): Promise<string[]> {
    this.#active.add(helper);
    this.#timer ??= setInterval(() => this.check(true), WATCH_MS).unref();
    this.#foreground.add(exited);
    void detached?.then(() => this.#foreground.delete(exited));
    const before = new Set(this.#undone);
    await exited;
    const last = this.check();
    this.#foreground.delete(exited);
    return [...new Set([...this.#undone.difference(before), ...last])];
  }

  /** Whether `path` is in a git folder, or among the other guarded files. */
  guards(path: string): boolean {
    const git = this.planner.projects().flatMap((project) => project.git);
    return [...git, ...this.#paths()].some((one) => isWithin(one, path));
  }

  #paths(): string[] {
    return [...this.#guards.values()].flatMap((guard) => guard.paths);
  }

  /** Returns what it has undone. */
  check(isInterim = false): string[] {
    if (this.#active.size === 0) return [];
    const active = [...this.#active];
    const interval = {
      isInterim,
      wasBackground: this.#foreground.size === 0,
      wasLocked: (path: string) =>
        active.every((helper) => this.#wasLocked(helper, path)),
    };
    const undone: string[] = [];
    try {
      for (const guard of this.#guards.values()) {
        const found = guard.check(interval);
        undone.push(...found.undone);
        for (const path of found.kept) this.#kept.add(path);
      }
    } catch (error) {
      for (const helper of active) helper.killNow();
      undone.push(`not all of it: ${(error as Error).message}`);
    }
    for (const path of undone) this.#undone.add(path);
    for (const helper of active) {
      const locks = this.#locks.get(helper) ?? new Map();
      for (const [path, identity] of locks)
        if (identityOf(path) !== identity) locks.delete(path);
      if (!helper.alive || helper.idle) this.#active.delete(helper);
    }
    if (this.#active.size === 0) {
      clearInterval(this.#timer);
      this.#timer = undefined;
    }
    return undone;
  }

  takeFindings(): GuardFindings {
    this.check();
    const found = { undone: [...this.#undone], kept: [...this.#kept] };
    this.#undone.clear();
    this.#kept.clear();
    return found;
  }

  /**
   * A file that is saved by a rename loses its mount. Only somebody outside can do
   * that, unless a command moved the folder above it away.
   */
  #wasLocked(helper: Helper, path: string): boolean {
    const rule = ruleAt(helper.plan.rules, path);
    if (rule?.access === 'write') return false;
    const parent = rule && ruleAt(helper.plan.rules, dirname(rule.path));
    if (!rule || parent?.access !== 'write') return true;
    const identity = this.#locks.get(helper)?.get(rule.path);
    if (identity === undefined) return false;
    return (
      isWithin(dirname(rule.path), parent.path) ||
      identity === identityOf(rule.path)
    );
  }
}

function identityOf(path: string): string {
  try {
    const { ino, birthtimeMs } = lstatSync(path);
    return `${ino} ${birthtimeMs}`;
  } catch {
    return '';
  }
}
