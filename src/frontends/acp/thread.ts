import type {
  AgentContext,
  ContentBlock,
  PromptResponse,
  SessionModeState,
  SessionUpdate,
} from '@agentclientprotocol/sdk';
import type { Session } from '../../agent/session.ts';
import { type CommandResult, slashCommands } from '../../agent/slash.ts';
import { submit } from '../../agent/submit.ts';
import type { Eventually } from '../../agent/tool.ts';
import type { App } from '../../app/app.ts';
import { messageOf, UsageError } from '../../platform/errors.ts';
import { writeErr } from '../../platform/stdio.ts';
import type { SessionEvent } from '../../protocol/event.ts';
import type { Answer, Request } from '../../protocol/request.ts';
import { viewText } from '../../protocol/view.ts';
import { codeBlock } from '../../protocol/words.ts';
import { MODES, type Mode } from '../../services/permission/modes.ts';
import { permissionRequest } from './permission.ts';
import { readPrompt } from './prompt.ts';
import { stopReasonOf } from './stop-reason.ts';
import { aside, historyOf, UpdateMapper } from './updates.ts';

const MODE_LABELS: Record<Mode, { name: string; description: string }> = {
  ask: { name: 'Ask', description: 'Asks before edits and commands' },
  auto: { name: 'Auto', description: 'Edits, and runs sandboxed commands' },
  plan: { name: 'Plan', description: 'Reads, and changes nothing' },
  full: { name: 'Full', description: 'Edits and runs anything unasked' },
};

/** Session state: the id of the thread in which a command such as `/clear` began it. */
export const THREAD = 'acp.thread';

/** A conversation in the editor. A command may put another session behind it. */
export class Thread {
  private readonly mapper: UpdateMapper;
  /** Settles when all updates so far have gone out, in order. */
  private sent: Promise<void> = Promise.resolve();
  private cancelled = new AbortController();
  private unsubscribe?: () => void;

  constructor(
    readonly id: string,
    readonly app: App,
    private session: Session,
    private readonly editor: AgentContext,
  ) {
    this.mapper = new UpdateMapper(session.cwd);
  }

  get modes(): SessionModeState {
    return {
      currentModeId: this.session.permissions.mode,
      availableModes: this.app.config.policy.modes.map((id) => ({
        id,
        ...MODE_LABELS[id],
      })),
    };
  }

  setMode(id: string): void {
    const mode = MODES.find((one) => one === id);
    if (!mode) throw new UsageError(`The modes are ${MODES.join(', ')}.`);
    this.session.permissions.mode = mode;
    this.app.identityOf(this.session).save();
  }

  greet(notices: string[]): void {
    this.follow(this.session);
    this.send([...notices.map(aside), ...this.status()]);
  }

  replay(): Promise<void> {
    this.send(historyOf(this.session));
    return this.sent;
  }

  async prompt(blocks: ContentBlock[]): Promise<PromptResponse> {
    const { signal } = this.cancelled;
    this.follow(this.session);
    try {
      const { turn } = await submit(this.session, await readPrompt(blocks), {
        afterCommand: (result) => this.show(result),
        beforePrompt: () => signal.throwIfAborted(),
      });
      const result = await turn;
      if (signal.aborted) return { stopReason: 'cancelled' };
      return {
        stopReason: result ? stopReasonOf(this.session, result) : 'end_turn',
      };
    } catch (error) {
      if (signal.aborted) return { stopReason: 'cancelled' };
      throw error;
    } finally {
      this.send(this.status());
      await this.sent;
    }
  }

  cancel(): void {
    this.cancelled.abort();
    this.cancelled = new AbortController();
    this.session.interrupt();
    this.session.requests.dismissAll();
  }

  private follow(session: Session): void {
    this.unsubscribe?.();
    this.session = session;
    this.unsubscribe = session.subscribe((event) => this.hear(event));
  }

  private show({ text, views = [], session, action }: CommandResult): void {
    if (action) throw new UsageError('That works only in the terminal UI.');
    const texts = [...views.map(viewText), ...(text ? [text] : [])];
    this.send(texts.map((one) => aside(codeBlock(one))));
    if (!session) return;
    if (session !== this.session && session.log.messages.length === 0)
      session.log.append({
        type: 'state',
        key: THREAD,
        value: this.id,
        lasting: true,
      });
    this.follow(session);
  }

  private hear(event: SessionEvent): void {
    if (event.type === 'request') void this.ask(event.request);
    else this.send(this.mapper.tell(event));
    if (event.type === 'message' && event.message.role === 'assistant')
      this.send([this.usage()]);
  }

  private async ask(request: Request): Promise<void> {
    const { requests, cwd } = this.session;
    // Silence would count as consent to a plan.
    const refusable = request.choices.some(({ id }) => id === 'no');
    let answer: Answer = refusable ? { choice: 'no' } : 'unanswered';
    try {
      const asked = await permissionRequest(request, cwd);
      await this.sent;
      if (!requests.pending.includes(request)) return;
      const { outcome } = await this.editor.request(
        'session/request_permission',
        { sessionId: this.id, ...asked },
      );
      const picked = outcome.outcome === 'selected' && outcome.optionId;
      const choice = request.choices.find(({ id }) => id === picked);
      if (choice) answer = { choice: choice.id };
      // A question that is no call of this session gets no result to end it.
      const { toolCallId } = asked.toolCall;
      if (toolCallId !== request.callId) {
        const status = choice && choice.id !== 'no' ? 'completed' : 'failed';
        this.send([{ sessionUpdate: 'tool_call_update', toolCallId, status }]);
      }
    } catch (error) {
      writeErr(`minicode: the editor gave no answer: ${messageOf(error)}`);
    }
    requests.answer(request.id, answer);
  }

  private status(): SessionUpdate[] {
    const availableCommands = slashCommands(this.session)
      .filter(({ name, personal }) => !personal && name !== 'exit')
      .map(({ name, description, usage }) => ({
        name,
        description,
        input: usage ? { hint: usage } : undefined,
      }));
    const currentModeId = this.session.permissions.mode;
    return [
      { sessionUpdate: 'available_commands_update', availableCommands },
      { sessionUpdate: 'current_mode_update', currentModeId },
      this.usage(),
    ];
  }

  private usage(): SessionUpdate {
    const { context, model } = this.session;
    const used = Math.round(context.read().tokens);
    return { sessionUpdate: 'usage_update', used, size: model.contextWindow };
  }

  private send(updates: Eventually<SessionUpdate[]>): void {
    const sessionId = this.id;
    this.sent = this.sent
      .then(async () => {
        for (const update of await updates)
          await this.editor.notify('session/update', { sessionId, update });
      })
      .catch((error) => writeErr(`minicode: ${messageOf(error)}`));
  }
}
