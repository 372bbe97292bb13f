import './chat.css';
import './messages.css';
import { type ReactNode, useCallback, useEffect, useState } from 'react';
import { api, messageOf } from '../api.ts';
import { useT } from '../language.ts';
import { navigate, usePath } from '../route.ts';
import { Button, Icon } from '../ui/index.ts';
import { SessionList } from './session-list.tsx';
import { SessionView } from './session-view.tsx';
import { Start } from './start.tsx';
import type { SessionSummary } from './types.ts';
import { PHRASES } from './zh.ts';

export function ChatPage(): ReactNode {
  const t = useT(PHRASES);
  const id = /^\/chat\/([^/]+)/.exec(usePath())?.[1];
  const [sessions, setSessions] = useState<SessionSummary[]>([]);
  const [listOpen, setListOpen] = useState(false);
  const [error, setError] = useState('');

  const refresh = useCallback((): void => {
    api.get<SessionSummary[]>('/api/sessions').then(
      (list) => {
        setSessions(list);
        setError('');
      },
      (failure) => setError(messageOf(failure)),
    );
  }, []);
  useEffect(() => {
    refresh();
    addEventListener('focus', refresh);
    return () => removeEventListener('focus', refresh);
  }, [refresh]);

  function archive(session: string): void {
    api.delete(`/api/sessions/${session}`).then(
      () => {
        if (session === id) navigate('/chat');
        refresh();
      },
      (failure) => setError(messageOf(failure)),
    );
  }

  const title = sessions.find((one) => one.id === id)?.title || t('Untitled');
  return (
    <div className="chat" data-list-open={listOpen}>
      <Button
        variant="ghost"
        className="list-switch"
        aria-label={t('Chats')}
        aria-expanded={listOpen}
        onClick={() => setListOpen(!listOpen)}
      >
        <Icon name={listOpen ? 'close' : 'menu'} />
      </Button>
      <aside>
        <Button
          onClick={() => {
            setListOpen(false);
            navigate('/chat');
          }}
        >
          <Icon name="plus" />
          {t('New chat')}
        </Button>
        {error && <p className="error">{t(error)}</p>}
        <SessionList
          sessions={sessions}
          current={id}
          onPick={() => setListOpen(false)}
          onArchive={archive}
        />
      </aside>
      {id ? (
        <SessionView key={id} id={id} title={title} onTurn={refresh} />
      ) : (
        <Start />
      )}
    </div>
  );
}
