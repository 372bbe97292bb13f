/**
 * The kernel. A session holds one conversation, and runs one turn.ts at a time.
 *
 * submit.ts takes a person's input. loop.ts then asks the model (reply.ts) and
 * hands its calls to pipeline.ts, until a reply has none. Each call is validated
 * (prepare.ts), judged (authorize.ts), run (execute.ts), masked (secrets.ts)
 * and cut to size (spill.ts). Everything else is a feature, which joins in
 * through extension.ts.
 */

import type { Host } from '../platform/host.ts';
import type { Level, SessionEvent, TurnResult } from '../protocol/event.ts';
import type { ContentPart, Message } from '../protocol/message.ts';
import { resultLimit } from '../services/context/budget.ts';
import type { Model } from '../services/llm/model.ts';
import type { Permissions } from '../services/permission/permissions.ts';
import type { Redact } from '../services/secrets/redact.ts';
import type { SessionLog } from '../services/store/log.ts';
import { ContextKeeper } from './context.ts';
import type { Extension } from './extension.ts';
import type { PathLocks } from './locks.ts';
import { converse } from './loop.ts';
import { hasRoomToSpare } from './prompt-size.ts';
import { Requests } from './requests.ts';
import type { Slots } from './slots.ts';
import { childSetup, type SpawnOptions } from './spawn.ts';
import { buildSystemPrompt, type PromptSection } from './system-prompt.ts';
import type { Toolbox } from './toolbox.ts';
import { type Input, runTurn, Turn, type TurnWork } from './turn.ts';

export type SessionSetup = Readonly<{
  id: string;
  cwd: string;
  /** Where minicode keeps what it stores about this project. May not exist. */
  projectDir: string;
  outputDir: string;
  host: Host;
  log: SessionLog;
  model: Model;
  tools: Toolbox;
  permissions: Permissions;
  extensions: readonly Extension[];
  /** Shared by all sessions of the process. */
  locks: PathLocks;
  /** Hides minicode's keys. */
  redact: Redact;
  /** The opening of the system prompt. */
  identity: string;
  /** Whether a person is there to answer requests. */
  attended: boolean;
  /** Whether that person is at this machine's own terminal. */
  atTerminal?: boolean;
  /** Model replies allowed for one prompt. */
  maxReplies?: number;
  /** Caps the model requests that children have open at once. */
  slots: Slots;
  /** Set for a child. */
  parent?: Session;
  name?: string;
}>;

/** One conversation: commands come in as method calls, events go out. */
export class Session {
  readonly id: string;
  /** The working folder. */
  readonly cwd: string;
  /** Where long output is stored whole. May not exist yet. Always readable. */
  readonly outputDir: string;
  readonly log: SessionLog;
  tools: Toolbox;
  readonly permissions: Permissions;
  readonly requests: Requests;
  readonly context: ContextKeeper;
  readonly parent: Session | undefined;
  model: Model;

  private readonly children = new Set<Session>();
  private readonly listeners = new Set<(event: SessionEvent) => void>();
  private readonly unheard: SessionEvent[] = [];
  private system?: { kind: string; sections: PromptSection[] };
  private fullPrompt?: { model: string; value: boolean };
  /** Input that came when the running turn took no more. */
  private readonly forNextTurn = new Set<Input>();
  private hasReplied = false;
  private running?: { turn: Turn; done: Promise<TurnResult> };

  constructor(readonly setup: SessionSetup) {
    this.id = setup.id;
    this.cwd = setup.cwd;
    this.outputDir = setup.outputDir;
    this.log = setup.log;
    this.tools = setup.tools;
    this.permissions = setup.permissions;
    this.model = setup.model;
    this.context = new ContextKeeper(this);
    this.requests = new Requests(
      setup.attended,
      (event) => this.emit(event),
      setup.parent && { to: setup.parent.requests, name: setup.name ?? '' },
    );
    this.parent = setup.parent;
  }

  /** Characters a result may have before the pipeline spills it. */
  get resultLimit(): number {
    return resultLimit(this.model.contextWindow);
  }

  get busy(): boolean {
    return this.running !== undefined;
  }

  /** The session that the user talks to. */
  get root(): Session {
    return this.parent?.root ?? this;
  }

  /** The turn that is running. */
  get turn(): Turn | undefined {
    return this.running?.turn;
  }

  /** What was sent during this turn, and the model has not seen yet. */
  get queued(): Input[] {
    const steering = this.turn?.queued.filter(({ steers }) => steers) ?? [];
    return [...steering, ...this.forNextTurn];
  }

  /** Takes back the last of `queued`. */
  withdraw(): Input | undefined {
    const input = this.queued.at(-1);
    if (input && !this.forNextTurn.delete(input))
      this.turn?.queued.splice(this.turn.queued.indexOf(input), 1);
    return input;
  }

  /**
   * Whether the model gets the longer prompt. Once it has replied, a window that
   * is learned to be larger changes nothing, since that would void the prompt cache.
   */
  get hasFullPrompt(): boolean {
    const { name, small } = this.model;
    const model = `${name} ${small}`;
    const value = hasRoomToSpare(this.model);
    if (this.fullPrompt?.model !== model || !value || !this.hasReplied)
      this.fullPrompt = { model, value };
    return this.fullPrompt.value;
  }

  async promptSections(): Promise<PromptSection[]> {
    this.tools.declaresMore = this.hasFullPrompt;
    const kind = `${this.model.small} ${this.hasFullPrompt}`;
    if (this.system?.kind !== kind)
      this.system = { kind, sections: await buildSystemPrompt(this) };
    return this.system.sections;
  }

  /** Changes the tools. The next request has a system prompt that is built anew. */
  setTools(tools: Toolbox): void {
    this.tools = tools;
    this.system = undefined;
  }

  /** Finds out whether the model is small, since the whole prompt depends on it. */
  async learnModel(signal: AbortSignal): Promise<void> {
    const { model } = this;
    const small = model.small ?? (await model.askIfSmall?.(signal));
    if (!signal.aborted) model.small = small;
  }

  /**
   * Starts a turn, or steers the one that is running. Never rejects: a failure
   * is in the result.
   */
  run(
    text: string,
    attached: readonly ContentPart[] = [],
    typed?: string,
  ): Promise<TurnResult> {
    if (this.running) {
      const { turn, done } = this.running;
      const input = { text, attached, typed, steers: true };
      if (turn.open) {
        turn.queued.push(input);
        return done;
      }
      this.forNextTurn.add(input);
      return done.then((result) =>
        this.forNextTurn.delete(input)
          ? this.run(text, attached, typed)
          : result,
      );
    }
    const extensions = this.parent ? [] : this.setup.extensions;
    const strategy =
      extensions.find((one) => one.strategy)?.strategy ?? converse;
    return this.start(new Turn([{ text, attached, typed }]), (turn) =>
      strategy(this, turn),
    );
  }

  /** Does other work as a turn: it can be interrupted, and prompts wait. */
  perform(work: (turn: Turn) => Promise<void>): Promise<TurnResult> {
    if (this.running) return this.running.done.then(() => this.perform(work));
    const turn = new Turn([]);
    turn.open = false;
    return this.start(turn, () => work(turn).then(() => ['end_turn']));
  }

  private start(turn: Turn, work: TurnWork): Promise<TurnResult> {
    const { parent } = this;
    if (parent && (!parent.children.has(this) || parent.turn?.signal.aborted))
      turn.stop();
    // Deferred, so that listeners of the first event find the session busy.
    const done = Promise.resolve().then(async () => {
      const result = await runTurn(this, turn, work);
      this.running = undefined;
      this.emit({ type: 'turn_end', result });
      return result;
    });
    this.running = { turn, done };
    return done;
  }

  /** Stops the whole tree. */
  interrupt(): void {
    this.running?.turn.stop();
    for (const child of this.children) child.interrupt();
  }

  /** A child lives until it is closed, or this turn ends. Its usage counts here. */
  spawn(options: SpawnOptions): Session {
    const child = new Session(childSetup(this, options));
    this.children.add(child);
    return child;
  }

  async closeChildren(): Promise<void> {
    await Promise.all([...this.children].map((child) => child.close()));
  }

  /** Returns the function that unsubscribes. */
  subscribe(listener: (event: SessionEvent) => void): () => void {
    this.listeners.add(listener);
    queueMicrotask(() => {
      for (const event of this.unheard.splice(0)) this.emit(event);
    });
    return () => this.listeners.delete(listener);
  }

  emit(event: SessionEvent): void {
    for (const listener of this.listeners) listener(event);
  }

  /** A notice waits for the first listener. */
  notify(level: Level, text: string): void {
    if (this.parent && level !== 'info') {
      this.parent.notify(level, `${this.setup.name}: ${text}`);
      return;
    }
    const notice = { type: 'notice', level, text } as const;
    if (this.listeners.size > 0) this.emit(notice);
    else this.unheard.push(notice);
  }

  /** Makes a message part of the conversation. */
  record(message: Message): void {
    this.hasReplied ||= message.role === 'assistant';
    this.log.append({ type: 'message', message });
    this.emit({ type: 'message', message });
  }

  async close(): Promise<void> {
    this.parent?.children.delete(this);
    this.interrupt();
    await this.running?.done;
    for (const extension of this.setup.extensions) {
      await extension.onSessionEnd?.(this);
    }
  }
}
