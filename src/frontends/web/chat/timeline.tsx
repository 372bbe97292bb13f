// biome-ignore-all lint/suspicious/noArrayIndexKey: rows are only appended
import { type ReactNode, useState } from 'react';
import { useT } from '../language.ts';
import { Button, RequestCard } from '../ui/index.ts';
import type { Conversation } from './conversation.ts';
import { useFollowing } from './following.ts';
import { RowView } from './row.tsx';
import { PHRASES } from './zh.ts';

const PAGE_ROWS = 100;

interface Props {
  chat: Conversation;
  onAnswer(): void;
}

/** The latest rows, following the end unless the person has scrolled up. */
export function Timeline({ chat, onAnswer }: Props): ReactNode {
  const t = useT(PHRASES);
  const { feed, requests, busy } = chat;
  const queued = chat.status?.queued ?? [];
  const [count, setCount] = useState(PAGE_ROWS);
  const scroller = useFollowing(chat.sent);

  const first = Math.max(0, feed.rows.length - count);
  // A call that is being asked about is left to its card.
  const live = feed.live.filter(
    (item) =>
      item.kind !== 'call' || !requests.some((one) => one.callId === item.id),
  );
  const rows = [...feed.rows.slice(first), ...live];
  return (
    <div ref={scroller} className="timeline">
      <div
        className="chat-column"
        role="log"
        aria-busy={busy && !requests.length}
      >
        {first > 0 && (
          <Button onClick={() => setCount(count + PAGE_ROWS)}>
            {t('Show earlier messages')}
          </Button>
        )}
        {rows.length === 0 && !busy && (
          <div className="chat-welcome">
            <h1>{t('What shall we work on?')}</h1>
            <p className="muted">
              {t('Describe a task, attach files, or type / for commands.')}
            </p>
          </div>
        )}
        {rows.map((row, at) => (
          <RowView key={first + at} row={row} phrases={chat.phrases} />
        ))}
        {requests.map((request) => (
          <RequestCard
            key={request.id}
            session={chat.id}
            request={request}
            onAnswer={onAnswer}
          />
        ))}
        {queued.map((text, at) => (
          <div key={at} className="user-message muted">
            {t('Queued')} · {text}
          </div>
        ))}
        {busy && requests.length === 0 && (
          <p className="chat-activity">{t(feed.activity)}…</p>
        )}
      </div>
    </div>
  );
}
