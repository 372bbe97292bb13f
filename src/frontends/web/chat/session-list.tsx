import type { ReactNode } from 'react';
import { useT } from '../language.ts';
import { Button, Icon } from '../ui/index.ts';
import type { SessionSummary } from './types.ts';
import { PHRASES } from './zh.ts';

interface Props {
  sessions: SessionSummary[];
  current?: string;
  onPick: () => void;
  onArchive: (id: string) => void;
}

export function SessionList(props: Props): ReactNode {
  const t = useT(PHRASES);
  return (
    <nav className="session-list" aria-label={t('Chats')}>
      {props.sessions.length === 0 && (
        <p className="muted">{t('No chats yet')}</p>
      )}
      {props.sessions.map(({ id, title, busy }) => (
        <div key={id}>
          <a
            href={`#/chat/${id}`}
            className={busy ? 'chat-activity' : undefined}
            aria-current={id === props.current ? 'page' : undefined}
            onClick={props.onPick}
          >
            {title || t('Untitled')}
          </a>
          <Button
            variant="ghost"
            aria-label={t('Archive')}
            onClick={() => props.onArchive(id)}
          >
            <Icon name="archive" />
          </Button>
        </div>
      ))}
    </nav>
  );
}
