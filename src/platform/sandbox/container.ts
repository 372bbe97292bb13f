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

/** What the containers of one session share. */
export interface SessionState {
  options: SandboxOptions;
  project: string;
  outputDir: string | undefined;
  plan: Plan;
  /** Protected files that were put back, and not yet reported. */
  undone: Set<string>;
}

interface Started {
  kind: SandboxKind;
  helper: Helper;
  guard: Guard;
  /** Of the plan that it was started with. */
  signature: string;
  /** The folders that it could lock. */
  locked: string[];
}

/** A confined helper, and the guard over what its commands can write. */
export class Container {
  #starting: Promise<Started> | undefined;
  #started: Started | undefined;
  #watch: Timer | undefined;

  constructor(
    private readonly state: SessionState,
    /** Folders to make read-only, whenever they exist. */
    private readonly lockable: string[],
  ) {}

  get busy(): boolean {
    return this.#started?.helper.idle === false;
  }

  /** Starts the helper; again if it was killed, or its plan is out of date. */
  async ready(): Promise<Pick<Started, 'kind' | 'locked'>> {
    if (this.#started && this.#isStale(this.#started)) {
      this.killNow();
      this.#started = this.#starting = undefined;
    }
    this.#starting ??= this.#open();
    this.#started = await this.#starting;
    return this.#started;
  }

  start(launch: Launch, onOutput: OnOutput): RunningProcess {
    if (!this.#started) throw new Error('The sandbox has ended. Try again.');
    const { helper, guard } = this.#started;
    if (!this.#watch) {
      guard.accept();
      this.#watch = setInterval(() => this.check(), WATCH_MS).unref();
    }
    const running = helper.start(launch, onOutput);
    void running.gone.then(() => this.check());
    return running;
  }

  check(): void {
    if (!this.#watch || !this.#started) return;
    const { helper, guard } = this.#started;
    const { undone } = this.state;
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
    this.#started?.helper.killNow();
    this.check();
  }

  async close(): Promise<void> {
    const started = await this.#starting?.catch(() => undefined);
    started?.helper.killNow();
    await started?.helper.ended;
    this.check();
  }

  #isStale({ helper, signature }: Started): boolean {
    if (!helper.alive) return true;
    return helper.idle && signature !== signatureOf(this.#planNow());
  }

  /** A repository or a login may have been made since the session began. */
  #planNow(): Plan {
    const { options, project, plan } = this.state;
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

  async #open(): Promise<Started> {
    const { options, project, outputDir } = this.state;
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
