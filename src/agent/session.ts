import type { Level, SessionEvent, TurnResult } from '../protocol/event.ts';
import type { ContentPart, Message } from '../protocol/message.ts';
import type { Redact } from '../services/config/redact.ts';
import { resultLimit } from '../services/context/budget.ts';
import type { Model } from '../services/llm/model.ts';
import type { Permissions } from '../services/permission/permissions.ts';
import type { SessionLog } from '../services/store/log.ts';
import { ContextKeeper } from './context.ts';
import type { Extension } from './extension.ts';
import type { PathLocks } from './locks.ts';
import { converse } from './loop.ts';
import { Requests } from './requests.ts';
import { buildSystemPrompt, type PromptSection } from './system-prompt.ts';
import type { Toolbox } from './toolbox.ts';
import { runTurn, Turn, type TurnWork } from './turn.ts';

export interface SessionSetup {
  id: string;
  cwd: string;
  /** Where minicode keeps what it stores about this project. May not exist. */
  projectDir: string;
  outputDir: string;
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
}

/** One conversation: commands come in as method calls, events go out. */
export class Session {
  readonly id: string;
  /** The working folder. */
  readonly cwd: string;
  /** Where long output is stored whole. May not exist yet. Always readable. */
  readonly outputDir: string;
  readonly log: SessionLog;
  readonly tools: Toolbox;
  readonly permissions: Permissions;
  readonly requests: Requests;
  readonly context: ContextKeeper;
  model: Model;

  private readonly listeners = new Set<(event: SessionEvent) => void>();
  private readonly unheard: SessionEvent[] = [];
  private system?: PromptSection[];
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
    this.requests = new Requests(setup.attended, (event) => this.emit(event));
  }

  /** Characters a result may have before the pipeline spills it. */
  get resultLimit(): number {
    return resultLimit(this.model.contextWindow);
  }

  get busy(): boolean {
    return this.running !== undefined;
  }

  /** The turn that is running. */
  get turn(): Turn | undefined {
    return this.running?.turn;
  }

  async promptSections(): Promise<PromptSection[]> {
    this.system ??= await buildSystemPrompt(this);
    return this.system;
  }

  /**
   * Starts a turn, or steers the one that is running. Never rejects: a failure
   * is in the result.
   */
  run(
    text: string,
    attached: readonly ContentPart[] = [],
  ): Promise<TurnResult> {
    if (this.running) {
      const { turn, done } = this.running;
      if (!turn.open) return done.then(() => this.run(text, attached));
      turn.queued.push({ text, attached });
      return done;
    }
    return this.start(new Turn([{ text, attached }]), (turn) =>
      converse(this, turn),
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

  interrupt(): void {
    this.running?.turn.stop();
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
    const notice = { type: 'notice', level, text } as const;
    if (this.listeners.size > 0) this.emit(notice);
    else this.unheard.push(notice);
  }

  /** Makes a message part of the conversation. */
  record(message: Message): void {
    this.log.append({ type: 'message', message });
    this.emit({ type: 'message', message });
  }

  async close(): Promise<void> {
    this.interrupt();
    await this.running?.done;
    for (const extension of this.setup.extensions) {
      await extension.onSessionEnd?.(this);
    }
  }
}
