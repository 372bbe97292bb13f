import type { ReactNode } from 'react';
import type { ChecklistItem } from '../../../protocol/view.ts';
import { useT } from '../language.ts';
import { ViewBlock } from '../ui/index.ts';
import type { Conversation } from './conversation.ts';
import type { SessionStatus } from './types.ts';
import { PHRASES } from './zh.ts';

const MODES = {
  ask: 'Ask first',
  auto: 'Auto',
  plan: 'Plan only',
  full: 'Full access',
};

export function ModeSelect({ chat }: { chat: Conversation }): ReactNode {
  const t = useT(PHRASES);
  const mode = chat.status?.mode;
  return (
    <select
      aria-label={t('Permission mode')}
      className={mode === 'full' ? 'error' : undefined}
      value={mode}
      onChange={({ target }) => chat.attempt(chat.setMode(target.value))}
    >
      {Object.entries(MODES).map(([value, label]) => (
        <option key={value} value={value}>
          {t(label)}
        </option>
      ))}
    </select>
  );
}

export function ContextGauge({
  context: { tokens, basis, window },
}: Pick<SessionStatus, 'context'>): ReactNode {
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
    <details className="todos" open>
      <summary>
        {t('Todos')} · {done}/{items.length}
      </summary>
      <ViewBlock view={{ kind: 'checklist', items }} />
    </details>
  );
}
