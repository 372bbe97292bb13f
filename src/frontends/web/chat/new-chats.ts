import type { ChatStatus } from '../../../protocol/chat.ts';
import { api } from '../api.ts';
import { readStored, writeStored } from '../stored.ts';

type EmptyChat = Pick<ChatStatus, 'bot' | 'mode'>;

function keyOf(id: string): string {
  return `minicode.empty.${id}`;
}

/** The server stores no chat in which nothing has been said, so the browser keeps what it was. */
export function rememberIfEmpty(id: string, chat?: EmptyChat): void {
  writeStored(keyOf(id), chat && { bot: chat.bot, mode: chat.mode });
}

/** Makes anew an empty chat that the server has forgotten. All tabs get the same one. */
export async function reopenEmpty(old: string): Promise<string | undefined> {
  const chat = readStored<EmptyChat>(keyOf(old));
  if (!chat) return undefined;
  const { bot, mode } = chat;
  const { id } = await api.post<{ id: string }>('/api/sessions', { bot }, old);
  await api.patch(`/api/sessions/${id}`, { mode }, old);
  return id;
}
