import type { ReactNode } from 'react';
import { useT } from '../language.ts';
import { STEP_DATA } from './canvas.tsx';
import { STEP_TYPES } from './step-types.ts';
import { PHRASES } from './zh.ts';

export function Palette({ onAdd }: { onAdd(type: string): void }): ReactNode {
  const t = useT(PHRASES);
  return (
    <section className="wf-palette" aria-label={t('Add a step')}>
      {Object.entries(STEP_TYPES).map(([type, { label, hint }]) => (
        <button
          key={type}
          type="button"
          className={`wf-${type}`}
          draggable
          onDragStart={(event) => event.dataTransfer.setData(STEP_DATA, type)}
          onClick={() => onAdd(type)}
        >
          <b>{t(label)}</b>
          <small className="muted">{t(hint)}</small>
        </button>
      ))}
    </section>
  );
}
