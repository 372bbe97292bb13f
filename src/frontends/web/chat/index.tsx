import { useAction, useLoaded } from '../hooks.ts';
import './chat.css';
import './messages.css';
import { type ReactNode, useEffect, useState } from 'react';
import { api } from '../api.ts';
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
  const {
    data: sessions = [],
    error: unlisted,
    reload: refresh,
  } = useLoaded<SessionSummary[]>('/api/sessions');
  const { error = unlisted, run } = useAction();
  const [listOpen, setListOpen] = useState(false);

  useEffect(() => {
    addEventListener('focus', refresh);
    return () => removeEventListener('focus', refresh);
  }, [refresh]);

  async function archive(session: string): Promise<void> {
    await api.delete(`/api/sessions/${session}`);
    if (session === id) navigate('/chat');
    await refresh();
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
          onArchive={(session) => run(() => archive(session))}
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
