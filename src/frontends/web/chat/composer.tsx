import {
  type KeyboardEvent,
  type ReactNode,
  type Ref,
  useRef,
  useState,
} from 'react';
import { randomKey } from '../api.ts';
import { useT } from '../language.ts';
import { navigate } from '../route.ts';
import { Button, Icon, sendAnswer } from '../ui/index.ts';
import { useCommandMenu } from './command-menu.tsx';
import type { Conversation } from './conversation.ts';
import type { Draft } from './draft.ts';
import { ContextGauge, ModeSelect } from './status.tsx';
import { PHRASES } from './zh.ts';

/** Safari ends the composition before the Enter that ended it, and marks the key so. */
const IME_KEY_CODE = 229;

interface Props {
  chat: Conversation;
  draft: Draft;
  field: Ref<HTMLTextAreaElement>;
  onSend(): void;
}

export function Composer({ chat, draft, field, onSend }: Props): ReactNode {
  const t = useT(PHRASES);
  const picker = useRef<HTMLInputElement>(null);
  const [sending, setSending] = useState(false);
  // It stays the same until a send succeeds, so a retry after a lost answer is no second message.
  const once = useRef(randomKey());
  const { text, attachments, setText } = draft;
  const { question } = chat;
  const menu = useCommandMenu(chat, text, setText);
  const stoppable = chat.busy || chat.requests.length > 0;
  const ready = !sending && (text.trim() !== '' || attachments.length > 0);

  /** The draft stays until the server has it. */
  async function send(): Promise<void> {
    onSend();
    setSending(true);
    await deliver(text.trim()).finally(() => setSending(false));
  }

  async function deliver(words: string): Promise<void> {
    if (question && words && !words.startsWith('/')) {
      const { request, choice } = question;
      await sendAnswer(chat.id, request, { choice, text: words });
      return setText('');
    }
    const { sessionId = chat.id, attachmentsUnused } = await chat.send(
      words,
      attachments,
      once.current,
    );
    once.current = randomKey();
    setText('');
    if (!attachmentsUnused) draft.setAttachments([]);
    if (sessionId !== chat.id) navigate(`/chat/${sessionId}`);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing || event.keyCode === IME_KEY_CODE) return;
    if (menu.takeKey(event)) event.preventDefault();
    else if (event.key === 'Escape' && stoppable)
      chat.attempt(chat.interrupt());
    else if (event.key === 'Enter' && !event.shiftKey) {
      event.preventDefault();
      if (ready) chat.attempt(send());
    }
  }

  return (
    <div className="composer">
      {menu.element}
      <Attachments draft={draft} />
      <textarea
        ref={field}
        // biome-ignore lint/a11y/noAutofocus: typing is what the page is for
        autoFocus
        aria-label={t('Message')}
        aria-activedescendant={menu.active}
        placeholder={t(
          question
            ? 'Type your answer…'
            : chat.busy
              ? 'Steer this turn…'
              : 'Message minicode…',
        )}
        value={text}
        readOnly={sending}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={onKeyDown}
        onPaste={(event) => {
          const { files, types } = event.clipboardData;
          // Office programs add a picture of the text that was copied.
          if (files.length === 0 || types.includes('text/rtf')) return;
          event.preventDefault();
          chat.attempt(draft.attach([...files]));
        }}
      />
      <div className="composer-tools">
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ target }) => {
            chat.attempt(draft.attach([...(target.files ?? [])]));
            target.value = '';
          }}
        />
        <Button
          variant="ghost"
          aria-label={t('Attach files')}
          onClick={() => picker.current?.click()}
        >
          <Icon name="attach" />
        </Button>
        <ModeSelect chat={chat} />
        {chat.status && <ContextGauge context={chat.status.context} />}
        {stoppable && (
          <Button
            aria-label={t('Stop')}
            onClick={() => chat.attempt(chat.interrupt())}
          >
            <Icon name="stop" />
          </Button>
        )}
        <Button
          variant="primary"
          aria-label={t('Send')}
          disabled={!ready}
          onClick={() => chat.attempt(send())}
        >
          <Icon name="send" />
        </Button>
      </div>
    </div>
  );
}

function Attachments({ draft }: { draft: Draft }): ReactNode {
  const t = useT(PHRASES);
  const { attachments, setAttachments } = draft;
  return (
    <div className="row attachments">
      {attachments.map(({ name }, at) => (
        <Button
          // biome-ignore lint/suspicious/noArrayIndexKey: names may repeat
          key={at}
          aria-label={t(`Remove ${name}`)}
          onClick={() => setAttachments(attachments.toSpliced(at, 1))}
        >
          {name}
          <Icon name="close" />
        </Button>
      ))}
    </div>
  );
}
