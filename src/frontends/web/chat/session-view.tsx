import { type ReactNode, useEffect, useReducer, useRef, useState } from 'react';
import { useT } from '../language.ts';
import { Button, Icon } from '../ui/index.ts';
import { Composer } from './composer.tsx';
import { Conversation } from './conversation.ts';
import { useDraft } from './draft.ts';
import { Todos } from './status.tsx';
import { Timeline } from './timeline.tsx';

interface Props {
  id: string;
  title: string;
  /** Called when a turn starts or ends. */
  onTurn: () => void;
}

export function SessionView({ id, title, onTurn }: Props): ReactNode {
  const chat = useConversation(id);
  const t = useT(chat.phrases);
  const draft = useDraft(id);
  const field = useRef<HTMLTextAreaElement>(null);
  const { status, busy, feed } = chat;
  // biome-ignore lint/correctness/useExhaustiveDependencies: they are the triggers
  useEffect(() => void onTurn(), [busy, status]);

  /** An answered card goes, and would take the keyboard's place with it. */
  function backToDraft(): void {
    if (document.activeElement?.matches(':focus-visible'))
      field.current?.focus();
  }

  return (
    <section
      className="session"
      aria-label={title}
      onDragOver={(event) => event.preventDefault()}
      onDrop={(event) => {
        if (event.dataTransfer.files.length === 0) return;
        event.preventDefault();
        chat.attempt(draft.attach([...event.dataTransfer.files]));
      }}
    >
      <header>
        <div>
          <h2>{title}</h2>
          <small className="muted" title={status?.cwd}>
            {status && `${status.model} · ${status.cwd.split(/[\\/]/).at(-1)}`}
          </small>
        </div>
        <Button
          variant="ghost"
          title={t('restore the files that the last turn changed')}
          disabled={busy || feed.rows.length === 0}
          onClick={() => chat.attempt(chat.send('/undo'))}
        >
          <Icon name="undo" />
          {t('Undo')}
        </Button>
      </header>
      {status && <Timeline chat={chat} onAnswer={backToDraft} />}
      <footer className="chat-column">
        {!chat.connected && (
          <p className="chat-notice warning" role="status">
            {t('The connection to minicode is lost. Trying again…')}
          </p>
        )}
        {chat.error && (
          <div className="chat-notice error" role="alert">
            {t(chat.error)}
            <Button
              variant="ghost"
              aria-label={t('Close')}
              onClick={() => chat.dismissError()}
            >
              <Icon name="close" />
            </Button>
          </div>
        )}
        <Todos items={feed.todos} />
        {status && <Composer chat={chat} draft={draft} field={field} />}
      </footer>
    </section>
  );
}

function useConversation(id: string): Conversation {
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  const [chat] = useState(() => new Conversation(id, redraw));
  useEffect(() => {
    chat.attempt(chat.load());
    return () => chat.close();
  }, [chat]);
  return chat;
}
