import {
  type ReactNode,
  useContext,
  useEffect,
  useReducer,
  useRef,
  useState,
} from 'react';
import { ConnectionContext } from '../connection.ts';
import { useT } from '../language.ts';
import { Button, Icon, takeUnsentReplies } from '../ui/index.ts';
import { ArchivedCard, BlockerCard } from './blocker.tsx';
import { Composer } from './composer.tsx';
import { Conversation } from './conversation.ts';
import { useDraft } from './draft.ts';
import { Review } from './review.tsx';
import { BackgroundCommands, Todos } from './status.tsx';
import { Timeline } from './timeline.tsx';

export function SessionView({ id }: { id: string }): ReactNode {
  const chat = useConversation(id);
  const t = useT(chat.phrases);
  const { status, feed, requests } = chat;
  // An empty chat does not outlast the server, so its draft belongs to its bot.
  const draft = useDraft(chat.isEmpty ? `new.${status?.bot}` : id);
  const field = useRef<HTMLTextAreaElement>(null);
  const [reviewing, setReviewing] = useState(false);
  const title = status?.title || t('Untitled');
  const last = feed.rows.at(-1);
  const isErrorShown = last?.kind === 'command' && last.text === chat.error;
  const isOpen = status !== undefined && chat.cursor > 0;

  // Words that were typed for a request that has gone are kept in the message box.
  useEffect(() => {
    if (!status) return;
    const unsent = takeUnsentReplies(id, requests).filter(
      (one) => !draft.text.includes(one),
    );
    if (unsent.length > 0)
      draft.setText([draft.text, ...unsent].join('\n').trim());
  });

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
            {[
              status?.botName,
              status?.provider,
              status?.model,
              status?.cwd.split(/[\\/]/).at(-1),
            ]
              .filter(Boolean)
              .join(' · ')}
          </small>
        </div>
        {isOpen && (
          <ChangeButtons
            chat={chat}
            reviewing={reviewing}
            onReview={setReviewing}
          />
        )}
      </header>
      {status &&
        (reviewing && isOpen ? (
          <Review chat={chat} />
        ) : (
          <Timeline chat={chat} onAnswer={backToDraft} />
        ))}
      <footer className="chat-column">
        {chat.error && !isErrorShown && (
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
        {status?.archived && <ArchivedCard chat={chat} />}
        {status?.blocker && !status.archived && (
          <BlockerCard chat={chat} blocker={status.blocker} />
        )}
        <BackgroundCommands chat={chat} />
        <Todos items={feed.todos} />
        {isOpen && (
          <Composer
            chat={chat}
            draft={draft}
            field={field}
            onSend={() => setReviewing(false)}
          />
        )}
      </footer>
    </section>
  );
}

interface ButtonsProps {
  chat: Conversation;
  reviewing: boolean;
  onReview(reviewing: boolean): void;
}

function ChangeButtons({ chat, reviewing, onReview }: ButtonsProps): ReactNode {
  const t = useT(chat.phrases);
  const disabled =
    chat.busy || chat.isEmpty || Boolean(chat.status?.running.length);
  const button = (name: 'undo' | 'redo', label: string): ReactNode => {
    const command = chat.commands.find((one) => one.name === name);
    return (
      command && (
        <Button
          variant="ghost"
          aria-label={label}
          title={t(command.description)}
          disabled={disabled}
          onClick={() => chat.command(`/${name}`)}
        >
          <Icon name={name} />
          <span>{label}</span>
        </Button>
      )
    );
  };
  return (
    <div className="row">
      <Button
        variant="ghost"
        aria-label={t('Changes')}
        aria-pressed={reviewing}
        disabled={chat.isEmpty}
        onClick={() => onReview(!reviewing)}
      >
        <Icon name="changes" />
        <span>{t('Changes')}</span>
      </Button>
      {button('undo', t('Undo'))}
      {button('redo', t('Redo'))}
    </div>
  );
}

function useConversation(id: string): Conversation {
  const connection = useContext(ConnectionContext);
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  const [chat] = useState(() => new Conversation(id, connection, redraw));
  useEffect(() => chat.open(), [chat]);
  return chat;
}
