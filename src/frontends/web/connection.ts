import { createContext } from 'react';
import type {
  ChatEvent,
  SocketMessage,
  SocketRequest,
} from '../../protocol/chat.ts';
import { api, RETRY_MS } from './api.ts';
import { storedToken } from './token.ts';

interface Subscription {
  session: string;
  after: number;
  onEvent(event: ChatEvent, cursor: number): void;
}

/** The page's one connection, over which the server tells it of every change. */
export class Connection {
  /** False from a drop until it is open again. */
  isUp = true;
  private socket?: WebSocket;
  private following?: Subscription;
  private readonly listeners = new Set<(changed: string) => void>();
  private readonly stateListeners = new Set<() => void>();

  /** Stays open, or tries to, until the returned function is called. */
  open(): () => void {
    const stop = new AbortController();
    void this.keepOpen(stop.signal);
    return () => {
      stop.abort();
      this.socket?.close();
    };
  }

  /** Calls `listener` when what the API has at `path` may have changed. */
  watch(path: string, listener: () => void): () => void {
    const onChange = (changed: string): void => {
      if (path.startsWith(changed)) listener();
    };
    this.listeners.add(onChange);
    return () => this.listeners.delete(onChange);
  }

  readonly onState = (listener: () => void): (() => void) => {
    this.stateListeners.add(listener);
    return () => this.stateListeners.delete(listener);
  };

  /** Follows one session's events, across drops, in place of any other's. */
  follow(following: Subscription): () => void {
    this.following = following;
    this.sendFollowing();
    return () => {
      if (this.following !== following) return;
      this.following = undefined;
      this.sendFollowing();
    };
  }

  private async keepOpen(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      // HTTP first, since a socket does not say that it was refused for its token.
      const isThere = await api.get('/api/requests').catch(() => false);
      if (isThere && !signal.aborted) await this.connect();
      if (signal.aborted) return;
      this.setUp(false);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }

  /** Resolves when the socket has closed. */
  private connect(): Promise<unknown> {
    const url = `${location.origin.replace(/^http/, 'ws')}/api/socket`;
    const socket = new WebSocket(url, ['minicode', storedToken() ?? '']);
    this.socket = socket;
    socket.onopen = () => {
      this.setUp(true);
      this.sendFollowing();
      this.receive({ changed: '/api' });
    };
    socket.onmessage = ({ data }) => this.receive(JSON.parse(data));
    return new Promise((resolve) => socket.addEventListener('close', resolve));
  }

  private receive(message: SocketMessage): void {
    if ('changed' in message) {
      for (const listener of this.listeners) listener(message.changed);
      return;
    }
    const { following } = this;
    const { session, cursor, event } = message;
    if (following?.session !== session) return;
    // Events that were on their way when the snapshot was taken are in it.
    if (cursor <= following.after && event.type !== 'reset') return;
    following.after = cursor;
    following.onEvent(event, cursor);
  }

  private sendFollowing(): void {
    if (this.socket?.readyState !== WebSocket.OPEN) return;
    const request: SocketRequest = { follow: this.following };
    this.socket.send(JSON.stringify(request));
  }

  private setUp(isUp: boolean): void {
    this.isUp = isUp;
    for (const listener of this.stateListeners) listener();
  }
}

export const ConnectionContext = createContext(new Connection());
