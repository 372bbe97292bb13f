import { rmSync } from 'node:fs';
import type { Environment } from '../host.ts';
import type { Launch, OnOutput, RunningProcess } from '../process.ts';
import { makeTempDir } from '../temp.ts';
import { backends } from './backends.ts';
import { Guard } from './guard.ts';
import { Helper } from './helper.ts';
import type { SandboxKind, SandboxOptions } from './index.ts';
import { makePlan, type Plan, prepareTemp } from './plan.ts';

/** How often protected files are checked while anything runs inside. */
const WATCH_MS = 250;

interface Inside {
  kind: SandboxKind;
  helper: Helper;
  guard: Guard;
  env: Environment;
}

/** One session's sandbox. */
export class Box {
  readonly #undone = new Set<string>();
  #setup: { plan: Plan; env: Environment } | undefined;
  #starting: Promise<Inside> | undefined;
  #inside: Inside | undefined;
  #watch: Timer | undefined;

  constructor(
    private readonly options: SandboxOptions,
    private readonly project: string,
    private readonly outputDir: string | undefined,
  ) {}

  /** Starts the helper, or starts it again if a command has killed it. */
  async ready(): Promise<SandboxKind> {
    if (this.#inside && !this.#inside.helper.alive) {
      this.#check();
      this.#inside = this.#starting = undefined;
    }
    this.#starting ??= this.#open();
    this.#inside = await this.#starting;
    return this.#inside.kind;
  }

  start(launch: Launch, onOutput: OnOutput): RunningProcess {
    if (!this.#inside) throw new Error('The sandbox has ended. Try again.');
    const { helper, guard, env } = this.#inside;
    if (!this.#watch) {
      guard.accept();
      this.#watch = setInterval(() => this.#check(), WATCH_MS).unref();
    }
    const inside = { ...launch, env: { ...launch.env, ...env } };
    const running = helper.start(inside, onOutput);
    void running.gone.then(() => this.#check());
    return running;
  }

  undone(): string[] {
    this.#check();
    const paths = [...this.#undone];
    this.#undone.clear();
    return paths;
  }

  async close(): Promise<void> {
    const inside = await this.#starting?.catch(() => undefined);
    inside?.helper.killNow();
    await inside?.helper.ended;
    this.#check();
    process.off('exit', this.#onExit);
    const temp = this.#setup?.plan.temp;
    if (temp) rmSync(temp, { recursive: true, force: true });
  }

  readonly #onExit = (): void => {
    this.#inside?.helper.killNow();
    this.#check();
  };

  #check(): void {
    if (!this.#watch || !this.#inside) return;
    const { helper, guard } = this.#inside;
    try {
      for (const path of guard.restore()) this.#undone.add(path);
    } catch (error) {
      helper.killNow();
      this.#undone.add(`not all of it: ${(error as Error).message}`);
    }
    if (helper.alive && !helper.idle) return;
    clearInterval(this.#watch);
    this.#watch = undefined;
  }

  /** Plans once: a command must not widen a later start by editing `.git`. */
  #prepare(): { plan: Plan; env: Environment } {
    const { options, project, outputDir } = this;
    const temp = makeTempDir('sandbox');
    process.prependListener('exit', this.#onExit);
    const plan = makePlan(options, project, temp, outputDir);
    return { plan, env: prepareTemp(options, temp) };
  }

  async #open(): Promise<Inside> {
    const { options, project, outputDir } = this;
    if (process.platform === 'win32')
      throw new Error('Windows has no sandbox.');
    this.#setup ??= this.#prepare();
    const { plan, env } = this.#setup;
    const failures: string[] = [];
    for (const { kind, argv, locked } of backends(options, project, plan)) {
      try {
        const helper = new Helper(argv);
        await helper.ready;
        const guard = new Guard(project, plan.writable, outputDir, locked);
        return { kind, helper, guard, env };
      } catch (error) {
        failures.push(`${kind}: ${(error as Error).message}`);
      }
    }
    const why = failures.join('; ') || 'none is enabled or installed';
    throw new Error(`The command did not run: no sandbox started (${why}).`);
  }
}
