import { type ReactNode, useState } from 'react';
import type { Uses } from '../../../protocol/bot.ts';
import type { Report } from '../../server/providers/schemas.ts';
import { useAction, useLoaded } from '../hooks.ts';
import { translateFaults, useT } from '../language.ts';
import { Button, Card, Modal } from '../ui/index.ts';
import { PHRASES } from './zh.ts';
import './config.css';

const MAX_NAMED_USES = 8;
/** The labels of the forms' fields, by the keys that the API has for them. */
const FIELD_LABELS = {
  name: 'Name',
  address: 'Address',
  domain: 'Address',
  apiKey: 'API key',
  appId: 'App ID',
  appSecret: 'App secret',
  model: 'Model',
  prompt: 'Prompt',
  cwd: 'Working folder',
  contextWindow: 'Context window',
  passphrase: 'Passphrase',
};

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
      {translateFaults(t, text, FIELD_LABELS)}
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
        <footer className="row">
          <Note level="danger" text={error} />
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
  /** Where the API names what uses it. */
  uses?: string;
  onRemove(): Promise<unknown>;
}

export function RemoveButton({
  name,
  consequence,
  uses,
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
          {uses && <UsedBy path={uses} />}
          <p>{t(consequence)}</p>
        </FormModal>
      )}
    </>
  );
}

function UsedBy({ path }: { path: string }): ReactNode {
  const t = useT(PHRASES);
  const { data, error } = useLoaded<Uses>(path);
  if (!data)
    return (
      <Note
        level={error ? 'danger' : 'info'}
        text={error ?? 'Waiting for the server…'}
      />
    );
  const groups = Object.entries({
    Bots: data.bots,
    Connections: data.connections,
    Chats: data.chats,
  }).filter(([, names]) => names.length > 0);
  if (groups.length === 0)
    return <p className="muted">{t('Nothing uses it.')}</p>;
  return groups.map(([label, names]) => (
    <section key={label} className="config-uses">
      <h3>
        {t(label)} · {names.length}
      </h3>
      <ul>
        {[...new Set(names)].slice(0, MAX_NAMED_USES).map((name) => (
          <li key={name}>{name}</li>
        ))}
        {names.length > MAX_NAMED_USES && <li>…</li>}
      </ul>
    </section>
  ));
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
