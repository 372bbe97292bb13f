import type { ReactNode } from 'react';
import type { ChatStatus } from '../../../protocol/chat.ts';
import type { ChecklistItem } from '../../../protocol/view.ts';
import { api } from '../api.ts';
import { useT } from '../language.ts';
import { modeLabel } from '../modes.ts';
import { Button, reveal, ViewBlock } from '../ui/index.ts';
import type { Conversation } from './conversation.ts';
import { PHRASES } from './zh.ts';

/** There, an unfolded list would push what is to be approved out of sight. */
const SHORT_SCREEN = '(max-height: 700px), (max-width: 760px)';

export function ModeSelect({ chat }: { chat: Conversation }): ReactNode {
  const t = useT(PHRASES);
  const mode = chat.status?.mode;
  return (
    <select
      aria-label={t('Permission mode')}
      className={mode === 'full' ? 'error' : undefined}
      value={mode}
      onChange={({ target }) =>
        chat.attempt(api.patch(chat.path, { mode: target.value }))
      }
    >
      {chat.status?.modes.map((value) => (
        <option key={value} value={value}>
          {t(modeLabel(value))}
        </option>
      ))}
    </select>
  );
}

export function ContextGauge({
  context: { tokens, basis, window },
}: Pick<ChatStatus, 'context'>): ReactNode {
  const t = useT(PHRASES);
  const about = basis === 'measured' ? '' : '~';
  const percent = Math.round((tokens * 100) / window);
  return (
    <span className="context-gauge" title={t(`${tokens} of ${window} tokens`)}>
      {t(`${about}${percent}% of context`)}
    </span>
  );
}

export function Todos({ items }: { items: ChecklistItem[] }): ReactNode {
  const t = useT(PHRASES);
  const done = items.filter(({ status }) => status === 'completed').length;
  if (done === items.length) return null;
  return (
    <details className="todos" open={!matchMedia(SHORT_SCREEN).matches}>
      <summary>
        {t('Todos')} · {done}/{items.length}
      </summary>
      <ViewBlock view={{ kind: 'checklist', items }} />
    </details>
  );
}

export function BackgroundCommands({
  chat,
}: {
  chat: Conversation;
}): ReactNode {
  const t = useT(PHRASES);
  return chat.status?.background.map(({ id, command }) => (
    <div key={id} className="background-command">
      <span className="chat-activity">{t('In the background')}</span>
      <code title={command}>{reveal(command)}</code>
      <Button
        variant="ghost"
        aria-label={t(`Stop ${id}`)}
        onClick={() =>
          chat.attempt(api.delete(`${chat.path}/background/${id}`))
        }
      >
        {t('Stop')}
      </Button>
    </div>
  ));
}
