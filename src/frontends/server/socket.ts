import * as z from 'zod';
import { parseJson } from '../../protocol/json.ts';
import { RESET } from './feed.ts';
import type { Hub } from './hub.ts';

export const SOCKET_PATH = '/api/socket';
/** A page that falls this far behind is cut off, and catches up when it reconnects. */
const MAX_BEHIND_BYTES = 2 ** 24;

const requestSchema = z.object({
  follow: z.object({ session: z.string(), after: z.number() }).optional(),
});

export interface SocketState {
  unsubscribe?(): void;
  unfollow?(): void;
}

/**
 * The one connection of a page. It is a WebSocket because a browser allows only
 * six streams over HTTP to a server, in all its tabs together.
 */
export function socketHandler(hub: Hub): Bun.WebSocketHandler<SocketState> {
  return {
    maxPayloadLength: 1024,
    backpressureLimit: MAX_BEHIND_BYTES,
    closeOnBackpressureLimit: true,
    open(socket) {
      socket.data.unsubscribe = hub.changes.subscribe((changed) =>
        socket.send(JSON.stringify({ changed })),
      );
    },
    message(socket, text) {
      socket.data.unfollow?.();
      const { follow } =
        requestSchema.safeParse(parseJson(`${text}`)).data ?? {};
      if (!follow) return;
      const session = JSON.stringify(follow.session);
      const send = (cursor: number, json: string): void =>
        void socket.send(
          `{"session":${session},"cursor":${cursor},"event":${json}}`,
        );
      const end = (): void => send(0, RESET);
      const open = hub.lookUp(follow.session);
      if (open)
        socket.data.unfollow = open.feed.follow({ send, end }, follow.after);
      else end();
    },
    close({ data }) {
      data.unsubscribe?.();
      data.unfollow?.();
    },
  };
}
