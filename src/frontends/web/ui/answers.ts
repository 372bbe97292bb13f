import type { Request } from '../../../protocol/request.ts';
import { readStored, useStored, writeStored } from '../stored.ts';

export interface Reply {
  choice: string;
  text?: string;
}

type Replies = Record<string, Reply | undefined>;

function keyOf(session: string): string {
  return `minicode.answers.${session}`;
}

/** Ids start again after a restart, so they alone do not tell requests apart. */
function nameOf({ id, callId, title }: Request): string {
  return `${id} ${callId ?? title}`;
}

function write(session: string, replies: Replies): void {
  const isEmpty = Object.values(replies).every((one) => !one);
  writeStored(keyOf(session), isEmpty ? undefined : replies);
}

/** The answer that is being typed. The browser keeps it over a reload. */
export function useReply(
  session: string,
  request: Request,
): [Reply | undefined, (reply?: Reply) => void] {
  const key = keyOf(session);
  const name = nameOf(request);
  return [
    useStored<Replies>(key)?.[name],
    (reply) => write(session, { ...readStored<Replies>(key), [name]: reply }),
  ];
}

/** Removes and returns what was typed for requests that no longer wait. */
export function takeUnsentReplies(
  session: string,
  waiting: Request[],
): string[] {
  const names = waiting.map(nameOf);
  const all = Object.entries(readStored<Replies>(keyOf(session)) ?? {});
  const unsent = all.filter(([name]) => !names.includes(name));
  if (unsent.length > 0)
    write(
      session,
      Object.fromEntries(all.filter((one) => !unsent.includes(one))),
    );
  return unsent.flatMap(([, reply]) => reply?.text || []);
}
