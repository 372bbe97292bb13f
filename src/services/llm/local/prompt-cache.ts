import { withinMs } from '../../../platform/signals.ts';
import {
  ModelError,
  type ModelRequest,
  type StateFolders,
} from '../provider.ts';
import type { AbortableLock } from './lock.ts';
import type { Slot } from './slot.ts';

/** Of the conversations that wait in the temp folder. */
const MAX_PARKED_BYTES = 4 * 2 ** 30;
/** A server that is still busy with an interrupted request must not hold up the exit. */
const LAST_SAVE_LIMIT_MS = 3000;
/** A stick's speed. Where the model reads faster, as on a GPU, storing gains nothing. */
const STORED_BYTES_PER_MS = 20_000;

interface Conversation {
  /** Its state, while another conversation has the slot. */
  parked?: string;
  /** The time that the server has spent on it. */
  busyMs: number;
  /** It began from a stored state of its own. */
  resumed?: boolean;
  /** It has had a real request, and not just a warm-up. */
  changed?: boolean;
}

/**
 * Sees to it that a request finds as much as possible of its prompt in the slot.
 * A conversation that loses the slot to another is parked in a file. A new one
 * starts from its session's stored state, or else from that of its project's
 * opening, or else from that of the opening which all projects share.
 *
 * Only an opening that overflows the window fails a request. After any other
 * failure here, the server just has more to read.
 */
export class PromptCache {
  private readonly conversations = new Map<string, Conversation>();
  private holder?: Conversation;

  constructor(
    private readonly slot: Slot,
    private readonly lock: AbortableLock,
    /** The states that were packed into the green folder. */
    private readonly shippedFolder: string,
  ) {}

  /** Counts the time that the server has spent on a conversation. */
  spent(cacheKey: string | undefined, ms: number): void {
    const own = this.conversations.get(cacheKey ?? '');
    if (own) own.busyMs += ms;
  }

  /** Fills the slot for `request`, and resolves to whether its history is there too. */
  async prepare(body: object, request: ModelRequest): Promise<boolean> {
    const { cacheKey, stateFolders } = request;
    if (request.signal.aborted) return false;
    if (!(await this.slot.keepsStates().catch(() => false))) return false;
    const known = cacheKey ? this.conversations.get(cacheKey) : undefined;
    if (known && !request.warmUp) known.changed = true;
    if (known && known === this.holder) return true;
    await this.park();
    if (!cacheKey) return false;
    const own = known ?? { busyMs: 0, changed: !request.warmUp };
    this.conversations.set(cacheKey, own);
    const isWhole = await this.resume(own, stateFolders?.session);
    if (!isWhole && stateFolders)
      await this.loadOpening(body, request, stateFolders).catch((error) => {
        if (error instanceof ModelError) throw error;
      });
    if (isWhole || !request.signal.aborted) this.holder = own;
    return isWhole;
  }

  /** Forgets a conversation, after storing its state in `folder` if that pays. */
  async release(cacheKey: string, folder?: string): Promise<void> {
    const own = this.conversations.get(cacheKey);
    if (!own) return this.slot.flush();
    this.conversations.delete(cacheKey);
    const wanted = own.changed ? folder : undefined;
    if (wanted && this.holder === own) {
      const limit = withinMs(LAST_SAVE_LIMIT_MS);
      using _ = await this.lock.acquire(limit);
      if (this.holder === own && !limit.aborted) await this.park(limit);
    }
    if (this.holder === own) this.holder = undefined;
    const { parked, resumed, busyMs } = own;
    if (parked) {
      const pays =
        resumed || this.slot.sizeOf(parked) < busyMs * STORED_BYTES_PER_MS;
      if (wanted && pays) this.slot.store(parked, wanted);
      else this.slot.discard(parked);
    }
    await this.slot.flush();
  }

  /** Saves the conversation that has the slot, before something else gets it. */
  async park(signal?: AbortSignal): Promise<void> {
    const { holder, slot } = this;
    this.holder = undefined;
    if (!holder) return;
    holder.parked = await slot.save(signal).catch(() => undefined);
    // The oldest conversation is the main one, so it is the last to go.
    let total = 0;
    for (const one of this.conversations.values()) {
      if (!one.parked) continue;
      total += slot.sizeOf(one.parked);
      if (total <= MAX_PARKED_BYTES) continue;
      slot.discard(one.parked);
      one.parked = undefined;
    }
  }

  private async resume(own: Conversation, folder?: string): Promise<boolean> {
    const { parked } = own;
    if (!parked) {
      own.resumed = folder !== undefined && (await this.slot.load(folder));
      return own.resumed;
    }
    own.parked = undefined;
    try {
      await this.slot.restore(parked);
      return true;
    } catch {
      return false;
    } finally {
      this.slot.discard(parked);
    }
  }

  /** Restores each opening that is stored, and computes and stores each that is not. */
  private async loadOpening(
    body: object,
    request: ModelRequest,
    { shared, project }: StateFolders,
  ): Promise<void> {
    const { slot, shippedFolder } = this;
    const { projectPrompt, signal } = request;
    const start = await slot.opening(body, signal);
    if (!start) return;
    const whole = project && projectPrompt && start + projectPrompt;
    if (whole && (await slot.load(project, whole))) return;
    const isStored =
      (await slot.load(shared, start)) ||
      (await slot.load(shippedFolder, start));
    if (!isStored) await this.compute(start, shared, request);
    if (whole) await this.compute(whole, project, request);
  }

  private async compute(
    prompt: string,
    folder: string,
    request: ModelRequest,
  ): Promise<void> {
    await this.slot.read(prompt, request);
    this.slot.store(await this.slot.save(request.signal), folder, prompt);
  }
}
