import { type KeyboardEvent, type ReactNode, useEffect, useState } from 'react';
import { type Bot, DEFAULT_BOT } from '../../../protocol/bot.ts';
import type { ChatSummary } from '../../../protocol/chat.ts';
import { api } from '../api.ts';
import { useAction, useLoaded } from '../hooks.ts';
import { useMoment, useT } from '../language.ts';
import { navigate } from '../route.ts';
import { Badge, Button, Icon } from '../ui/index.ts';
import { rememberIfEmpty } from './new-chats.ts';
import { PHRASES } from './zh.ts';

/** A search reads every chat, so it waits for a pause in the typing. */
const SEARCH_AFTER_MS = 200;

interface Props {
  current?: string;
  onPick(): void;
}

/** The chats or the archive, with a search. It is one stop for Tab, and the arrow keys move in it. */
export function SessionList({ current, onPick }: Props): ReactNode {
  const t = useT(PHRASES);
  const moment = useMoment();
  const [typed, setTyped] = useState('');
  const [q, setQ] = useState('');
  const [archived, setArchived] = useState(false);
  const query = new URLSearchParams({ q, archived: `${archived}` });
  const {
    data: sessions,
    error: unlisted,
    reload,
  } = useLoaded<ChatSummary[]>(`/api/sessions?${query}`);
  const bots = useLoaded<Bot[]>('/api/bots').data;
  const { error = unlisted, run } = useAction();
  const tabStop = sessions?.find(({ id }) => id === current) ?? sessions?.[0];

  useEffect(() => {
    const timer = setTimeout(() => setQ(typed.trim()), SEARCH_AFTER_MS);
    return () => clearTimeout(timer);
  }, [typed]);

  async function move(id: string): Promise<void> {
    const path = `/api/sessions/${id}`;
    rememberIfEmpty(id);
    if (!archived && id === current) navigate('/chat');
    await (archived ? api.patch(path, { archived: false }) : api.delete(path));
    await reload();
  }

  const empty = archived ? t('The archive is empty') : t('No chats yet');
  return (
    <>
      <div className="list-tools">
        <input
          type="search"
          aria-label={t('Search chats')}
          placeholder={t('Search chats')}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
        <Button
          variant="ghost"
          aria-pressed={archived}
          onClick={() => setArchived(!archived)}
        >
          {t('Archived')}
        </Button>
      </div>
      {error && <p className="error">{t(error)}</p>}
      <nav
        className="session-list"
        aria-label={t('Chats')}
        onKeyDown={moveFocus}
      >
        {sessions?.length === 0 && (
          <p className="muted">{q ? t('Nothing was found') : empty}</p>
        )}
        {sessions?.map((one) => (
          <div key={one.id}>
            <a
              href={`#/chat/${one.id}`}
              tabIndex={one === tabStop ? 0 : -1}
              aria-current={one.id === current ? 'page' : undefined}
              onClick={onPick}
            >
              <span>{one.title || t('Untitled')}</span>
              {one.excerpt && <span className="muted">{one.excerpt}</span>}
              <small className="muted">
                {one.waiting && <Badge tone="warning">{t('Needs you')}</Badge>}
                {one.busy && !one.waiting && (
                  <span className="chat-activity">{t('Working')}</span>
                )}
                <time dateTime={new Date(one.updatedAt).toISOString()}>
                  {moment(one.updatedAt)}
                </time>
                {one.bot !== DEFAULT_BOT && (
                  <span>{bots?.find(({ id }) => id === one.bot)?.name}</span>
                )}
              </small>
            </a>
            <Button
              variant="ghost"
              tabIndex={one === tabStop ? 0 : -1}
              aria-label={archived ? t('Restore') : t('Archive')}
              onClick={() => run(() => move(one.id))}
            >
              <Icon name={archived ? 'restore' : 'archive'} />
            </Button>
          </div>
        ))}
      </nav>
    </>
  );
}

function moveFocus(event: KeyboardEvent): void {
  const row = (event.target as Element).closest('div');
  const next = {
    ArrowDown: row?.nextElementSibling?.querySelector('a'),
    ArrowUp: row?.previousElementSibling?.querySelector('a'),
    ArrowRight: row?.querySelector('button'),
    ArrowLeft: row?.querySelector('a'),
  }[event.key];
  if (!next) return;
  event.preventDefault();
  next.focus();
}
