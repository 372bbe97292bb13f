/**
 * The Chat page. conversation.ts follows one session from the server, and
 * feed.ts makes rows of its events, which timeline.tsx draws. composer.tsx sends
 * the draft. review.tsx shows the changed files, and blocker.tsx what has to be
 * replaced before a chat can go on.
 */
import './chat.css';
import './messages.css';
import { type ReactNode, useState } from 'react';
import { useT } from '../language.ts';
import { navigate, usePath } from '../route.ts';
import { Button, Icon } from '../ui/index.ts';
import { SessionList } from './session-list.tsx';
import { SessionView } from './session-view.tsx';
import { Start } from './start.tsx';
import { PHRASES } from './zh.ts';

export function ChatPage(): ReactNode {
  const t = useT(PHRASES);
  const id = /^\/chat\/([^/]+)/.exec(usePath())?.[1];
  const [listOpen, setListOpen] = useState(false);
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
        <SessionList current={id} onPick={() => setListOpen(false)} />
      </aside>
      {id ? <SessionView key={id} id={id} /> : <Start />}
    </div>
  );
}
