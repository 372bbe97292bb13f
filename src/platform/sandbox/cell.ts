import { lstatSync, realpathSync, statSync } from 'node:fs';
import { isInside } from '../paths.ts';
import type { Launch, OnOutput, RunningProcess } from '../process.ts';
import { backends } from './backends.ts';
import { Guard } from './guard.ts';
import { Helper } from './helper.ts';
import type { SandboxKind, SandboxOptions } from './index.ts';
import { findHidden, type Plan } from './plan.ts';

/** How often protected files are checked while anything runs inside. */
const WATCH_MS = 250;

/** What the cells of one session share. */
export interface Site {
  options: SandboxOptions;
  project: string;
  outputDir: string | undefined;
  plan: Plan;
  /** Protected files that were put back, and not yet reported. */
  undone: Set<string>;
}

interface Inside {
  kind: SandboxKind;
  helper: Helper;
  guard: Guard;
  /** Of the plan that it was started with. */
  signature: string;
  /** The folders that it could lock. */
  locked: string[];
}

/** A confined helper, and the guard over what its commands can write. */
export class Cell {
  #starting: Promise<Inside> | undefined;
  #inside: Inside | undefined;
  #watch: Timer | undefined;

  constructor(
    private readonly site: Site,
    /** Folders to make read-only, whenever they exist. */
    private readonly lockable: string[],
  ) {}

  get busy(): boolean {
    return this.#inside?.helper.idle === false;
  }

  /** Starts the helper; again if it was killed, or its plan is out of date. */
  async ready(): Promise<Pick<Inside, 'kind' | 'locked'>> {
    if (this.#inside && this.#isStale(this.#inside)) {
      this.killNow();
      this.#inside = this.#starting = undefined;
    }
    this.#starting ??= this.#open();
    this.#inside = await this.#starting;
    return this.#inside;
  }

  start(launch: Launch, onOutput: OnOutput): RunningProcess {
    if (!this.#inside) throw new Error('The sandbox has ended. Try again.');
    const { helper, guard } = this.#inside;
    if (!this.#watch) {
      guard.accept();
      this.#watch = setInterval(() => this.check(), WATCH_MS).unref();
    }
    const running = helper.start(launch, onOutput);
    void running.gone.then(() => this.check());
    return running;
  }

  check(): void {
    if (!this.#watch || !this.#inside) return;
    const { helper, guard } = this.#inside;
    const { undone } = this.site;
    try {
      for (const path of guard.restore()) undone.add(path);
    } catch (error) {
      helper.killNow();
      undone.add(`not all of it: ${(error as Error).message}`);
    }
    if (helper.alive && !helper.idle) return;
    clearInterval(this.#watch);
    this.#watch = undefined;
  }

  killNow(): void {
    this.#inside?.helper.killNow();
    this.check();
  }

  async close(): Promise<void> {
    const inside = await this.#starting?.catch(() => undefined);
    inside?.helper.killNow();
    await inside?.helper.ended;
    this.check();
  }

  #isStale({ helper, signature }: Inside): boolean {
    if (!helper.alive) return true;
    return helper.idle && signature !== signatureOf(this.#planNow());
  }

  /** A repository or a login may have been made since the session began. */
  #planNow(): Plan {
    const { options, project, plan } = this.site;
    // A command must not uncover one of these by moving its folder.
    const movable = plan.hidden.filter((path) => isInside(project, path));
    return {
      ...plan,
      // A link put in a folder's place must open nothing else.
      writable: plan.writable.filter(
        (path) => isFolder(path) && realpathSync(path) === path,
      ),
      hidden: [...new Set([...movable, ...findHidden(options)])],
      locked: this.lockable.filter(
        (path) => isFolder(path) && !isInside(path, project),
      ),
    };
  }

  async #open(): Promise<Inside> {
    const { options, project, outputDir } = this.site;
    const plan = this.#planNow();
    const signature = signatureOf(plan);
    const failures: string[] = [];
    for (const { kind, argv } of backends(options, project, plan)) {
      try {
        const helper = new Helper(argv);
        const locked = await helper.ready;
        const guard = new Guard(project, plan.writable, outputDir, locked);
        return { kind, helper, guard, signature, locked };
      } catch (error) {
        failures.push(`${kind}: ${(error as Error).message}`);
      }
    }
    const why = failures.join('; ') || 'none is enabled or installed';
    throw new Error(`The command did not run: no sandbox started (${why}).`);
  }
}

/** A file that was saved by a rename has lost the mount that covered it. */
function signatureOf({ writable, hidden, locked }: Plan): string {
  return [...writable, ...hidden, ...locked]
    .map((path) => {
      const stats = statSync(path, { throwIfNoEntry: false });
      return `${path} ${stats?.ino} ${stats?.birthtimeMs}`;
    })
    .join();
}

function isFolder(path: string): boolean {
  try {
    return Boolean(lstatSync(path, { throwIfNoEntry: false })?.isDirectory());
  } catch {
    return false;
  }
}
