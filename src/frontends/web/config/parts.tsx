import { type ReactNode, useState } from 'react';
import type { Report } from '../../server/providers/shapes.ts';
import { useAction } from '../hooks.ts';
import { useT } from '../language.ts';
import { Button, Card, Modal } from '../ui/index.ts';
import { PHRASES } from './zh.ts';
import './config.css';

export function Note({
  level,
  text,
}: Partial<Report['notes'][number]>): ReactNode {
  const t = useT(PHRASES);
  if (!text) return null;
  return (
    <p
      className={`config-note ${level}`}
      role={level === 'danger' ? 'alert' : 'status'}
    >
      {t(text)}
    </p>
  );
}

export function Empty({
  title,
  text,
}: {
  title: string;
  text: string;
}): ReactNode {
  return (
    <Card className="config-empty">
      <h2>{title}</h2>
      <p className="muted">{text}</p>
    </Card>
  );
}

interface EntryProps {
  title: string;
  badges?: ReactNode;
  /** By their English labels. */
  facts: Record<string, ReactNode>;
  children: ReactNode;
}

export function Entry({
  title,
  badges,
  facts,
  children,
}: EntryProps): ReactNode {
  const t = useT(PHRASES);
  const known = Object.entries(facts).filter(([, value]) => value);
  return (
    <Card className="config-entry" aria-label={title}>
      <header className="row">
        <h2>{title}</h2>
        {badges}
      </header>
      <dl>
        {known.map(([label, value]) => (
          <div key={label}>
            <dt>{t(label)}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {children}
    </Card>
  );
}

interface FormProps {
  title: string;
  verb?: string;
  /** The form closes when this succeeds, and shows the failure otherwise. */
  onSubmit(): Promise<unknown>;
  onClose(): void;
  children: ReactNode;
}

export function FormModal(props: FormProps): ReactNode {
  const { title, verb = 'Save', onSubmit, onClose, children } = props;
  const t = useT(PHRASES);
  const { busy, error, run } = useAction();
  return (
    <Modal title={title} onClose={onClose}>
      <form
        className="config-form"
        onSubmit={(event) => {
          event.preventDefault();
          run(() => onSubmit().then(onClose));
        }}
      >
        {children}
        <Note level="danger" text={error} />
        <footer className="row">
          <Button onClick={onClose}>{t('Cancel')}</Button>
          <Button type="submit" variant="primary" aria-disabled={busy}>
            {t(verb)}
          </Button>
        </footer>
      </form>
    </Modal>
  );
}

interface RemoveProps {
  name: string;
  consequence: string;
  onRemove(): Promise<unknown>;
}

export function RemoveButton({
  name,
  consequence,
  onRemove,
}: RemoveProps): ReactNode {
  const t = useT(PHRASES);
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button variant="danger" onClick={() => setAsking(true)}>
        {t('Remove')}
      </Button>
      {asking && (
        <FormModal
          title={t('Remove {0}?').replace('{0}', () => name)}
          verb="Remove"
          onSubmit={onRemove}
          onClose={() => setAsking(false)}
        >
          <p>{t(consequence)}</p>
        </FormModal>
      )}
    </>
  );
}

export function Suggestions({
  id,
  values,
}: {
  id: string;
  values: string[];
}): ReactNode {
  return (
    <datalist id={id}>
      {values.map((value) => (
        <option key={value} value={value} />
      ))}
    </datalist>
  );
}
