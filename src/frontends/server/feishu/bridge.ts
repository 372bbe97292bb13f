import type { Session } from '../../../agent/session.ts';
import { messageOf } from '../../../platform/errors.ts';
import { createHttpClient } from '../../../platform/http.ts';
import {
  createTranslator,
  type Translate,
} from '../../../protocol/language.ts';
import { SESSION_PHRASES } from '../../../protocol/zh.ts';
import { createRedactor } from '../../../services/secrets/redact.ts';
import type { Hub } from '../hub.ts';
import { HttpError } from '../route.ts';
import { Chat } from './chat.ts';
import { addressOf, type Connection, type Health } from './connection.ts';
import { Ledger, ledgerPath } from './ledger.ts';
import { type Incoming, openLink } from './link.ts';
import { Messenger } from './messenger.ts';
import { Pairing } from './pairing.ts';
import { secretOf } from './store.ts';
import { CHAT_PHRASES } from './zh.ts';

/** One running connection: it lets paired users through to their chats. */
export class Bridge {
  health: Health = { state: 'connecting' };
  readonly pairing = new Pairing();
  private readonly chats = new Map<string, Chat>();
  private readonly hinted = new Set<string>();
  private readonly t: Translate;
  private ledger!: Ledger;
  private messenger!: Messenger;
  private closeLink?: () => void;

  constructor(
    private readonly hub: Hub,
    private connection: Connection,
    private readonly admit: (user: string) => Promise<void>,
  ) {
    const chinese = hub.config.language() === 'zh';
    this.t = createTranslator(
      ...(chinese ? [SESSION_PHRASES, CHAT_PHRASES] : []),
    );
  }

  /** A failure is shown in `health`. */
  async start(): Promise<void> {
    const { config, stateDir, bots } = this.hub;
    const { id, domain, appId, bot } = this.connection;
    try {
      // The default bot is no stand-in: it may have more tools.
      if (!bots.get(bot))
        throw new Error('Its bot is not in this folder. Choose another.');
      const http = createHttpClient(config.httpOptions());
      const appSecret = secretOf(config, this.connection);
      const credentials = { address: addressOf(domain), appId, appSecret };
      this.ledger = new Ledger(ledgerPath(stateDir, id));
      this.messenger = new Messenger(http, credentials);
      this.closeLink = await openLink(config.httpOptions(), credentials, {
        onMessage: (message) => this.receive(message),
        onHealth: (health) => {
          this.health = health;
        },
      });
    } catch (error) {
      this.health = { state: 'failed', error: messageOf(error) };
    }
  }

  /** Takes a change that needs no new link. False if it does need one. */
  adopt(next: Connection): boolean {
    const { domain, appId, appSecret, bot } = this.connection;
    const sameApp = next.domain === domain && next.appId === appId;
    if (!next.enabled || !sameApp || next.appSecret !== appSecret) return false;
    if (!this.closeLink || !this.hub.bots.get(next.bot)) return false;
    this.connection = next;
    for (const [user, chat] of this.chats) {
      if (next.bot !== bot || !next.users.includes(user)) chat.abandon();
    }
    return true;
  }

  stop(): void {
    this.closeLink?.();
    for (const chat of this.chats.values()) chat.abandon();
  }

  private async receive(message: Incoming): Promise<void> {
    if (this.ledger.has(message.id)) return;
    if (!this.connection.users.includes(message.user))
      return this.greet(message);
    await this.ledger.note(message.id);
    this.chatFor(message).receive(message);
  }

  /** Strangers leave nothing on disk, so they cannot crowd out what was seen. */
  private async greet({
    id,
    user,
    chatId,
    text = '',
  }: Incoming): Promise<void> {
    if (this.pairing.redeem(user, text)) {
      await Promise.all([this.ledger.note(id), this.admit(user)]);
      void this.send(
        chatId,
        this.t('Paired. Send a task, /new for a new session, or /stop.'),
      );
    } else if (!this.hinted.has(user)) {
      this.hinted.add(user);
      void this.send(
        chatId,
        this.t('Send the pairing code from the Platforms page of minicode.'),
      );
    }
  }

  private chatFor({ user, chatId }: Incoming): Chat {
    const chat =
      this.chats.get(user) ??
      new Chat({
        t: this.t,
        send: (text) => this.send(chatId, text),
        openSession: () => this.openSession(chatId),
        forgetSession: () => this.ledger.unbind(chatId),
      });
    this.chats.set(user, chat);
    return chat;
  }

  private async openSession(chatId: string): Promise<Session> {
    await this.hub.reload();
    const { bot } = this.connection;
    const id = this.ledger.sessionOf(chatId, bot);
    const session = await this.hub.openSession({ bot, id }).catch((error) => {
      // It was archived in the web UI.
      const gone = id && error instanceof HttpError && error.status === 404;
      if (!gone) throw error;
      return this.hub.openSession({ bot });
    });
    if (session.id !== id) await this.ledger.bind(chatId, bot, session.id);
    return session;
  }

  private async send(
    chatId: string,
    text: string,
  ): Promise<number | undefined> {
    try {
      const redact = createRedactor(this.hub.config.secrets());
      const postedAt = await this.messenger.send(chatId, redact(text));
      if (this.health.state === 'connected')
        this.health = { state: 'connected' };
      return postedAt;
    } catch (error) {
      this.health = {
        ...this.health,
        error: `A reply was not sent. ${messageOf(error)}`,
      };
      return undefined;
    }
  }
}
