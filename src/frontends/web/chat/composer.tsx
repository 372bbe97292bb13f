import {
  type KeyboardEvent,
  type ReactNode,
  type Ref,
  useRef,
  useState,
} from 'react';
import { useT } from '../language.ts';
import { navigate } from '../route.ts';
import { Button, Icon } from '../ui/index.ts';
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
}

export function Composer({ chat, draft, field }: Props): ReactNode {
  const t = useT(PHRASES);
  const picker = useRef<HTMLInputElement>(null);
  const [sending, setSending] = useState(false);
  const { text, attachments, setText } = draft;
  const menu = useCommandMenu(chat, text, setText);
  const stoppable = chat.busy || chat.requests.length > 0;
  const ready = !sending && (text.trim() !== '' || attachments.length > 0);

  /** The draft stays until the server has it. */
  async function send(): Promise<void> {
    setSending(true);
    const session = await chat
      .send(text.trim(), attachments)
      .finally(() => setSending(false));
    setText('');
    draft.setAttachments([]);
    if (session !== chat.id) navigate(`/chat/${session}`);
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
        placeholder={t(chat.busy ? 'Steer this turn…' : 'Message minicode…')}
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
