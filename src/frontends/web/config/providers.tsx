import { type ReactNode, useState } from 'react';
import type {
  ProviderList,
  ProviderView,
  Report,
} from '../../server/providers/schemas.ts';
import { api } from '../api.ts';
import { useAction, useLoaded } from '../hooks.ts';
import { useT } from '../language.ts';
import { Badge, Button, Icon, Page } from '../ui/index.ts';
import { Empty, Entry, Note, RemoveButton } from './parts.tsx';
import { isNamed, ProviderForm, providerPath } from './provider-form.tsx';
import { PHRASES } from './zh.ts';

const SOURCES = {
  baked: 'Shipped in the folder',
  user: '',
  project: 'From the project',
  environment: 'From variables',
  flags: 'From the command line',
};
const KEYS = { none: 'None', set: 'Set', sealed: 'Sealed', locked: 'Locked' };

export function ProvidersPage(): ReactNode {
  const t = useT(PHRASES);
  const { data, error, reload } = useLoaded<ProviderList>('/api/providers');
  const [adding, setAdding] = useState(false);
  const overriders = data?.overriders.join(', ');
  return (
    <Page
      title={t('Providers')}
      description={t(
        'The servers that run your models. New chats use the one in force.',
      )}
      actions={
        <Button
          variant="primary"
          disabled={!data}
          onClick={() => setAdding(true)}
        >
          <Icon name="plus" />
          {t('Add provider')}
        </Button>
      }
    >
      <Note level="danger" text={error} />
      {overriders && (
        <Note
          level="warning"
          text={`These win over the default chosen here: ${overriders}`}
        />
      )}
      {data?.providers.length === 0 && (
        <Empty
          title={t('No provider yet')}
          text={t(
            'Add a vendor or a server of your own, import its models, and test it.',
          )}
        />
      )}
      {data?.providers.map((provider) => (
        <Provider
          key={provider.name}
          provider={provider}
          list={data}
          reload={reload}
        />
      ))}
      {data && adding && (
        <ProviderForm
          list={data}
          onSaved={reload}
          onClose={() => setAdding(false)}
        />
      )}
    </Page>
  );
}

interface Props {
  provider: ProviderView;
  list: ProviderList;
  reload(): Promise<void>;
}

function Provider({ provider, list, reload }: Props): ReactNode {
  const t = useT(PHRASES);
  const { busy, error, run } = useAction();
  const [report, setReport] = useState<Report>();
  const [editing, setEditing] = useState(false);
  const { name, source, inForce, editable } = provider;
  const path = providerPath(provider);
  const title = isNamed(provider) ? name : t('Current server');
  const models = report?.models ?? provider.models;
  const ask = (what: string): Promise<void> =>
    run(async () => {
      setReport(undefined);
      const found = await api.post<Report>(`${path}/${what}`);
      await reload();
      setReport(found);
    });
  const changed = (): Promise<void> => {
    setReport(undefined);
    return reload();
  };
  return (
    <Entry
      title={title}
      badges={
        <>
          {inForce && <Badge tone="success">{t('In force')}</Badge>}
          {SOURCES[source] && <Badge>{t(SOURCES[source])}</Badge>}
        </>
      }
      facts={{
        Address: provider.address,
        'API key': t(KEYS[provider.key]),
        Model:
          editable && models.length > 0 ? (
            <ModelSelect
              current={provider.model}
              models={models}
              onPick={(model) =>
                run(() => api.patch(path, { model }).then(changed))
              }
            />
          ) : (
            (provider.model ?? t('Not chosen'))
          ),
        Models: !editable && models.join(', '),
      }}
    >
      <div className="row" aria-busy={busy}>
        <Button onClick={() => ask('models')}>{t('Import models')}</Button>
        <Button onClick={() => ask('test')}>{t('Test')}</Button>
        {!inForce && (
          <Button
            onClick={() => run(() => api.post(`${path}/default`).then(reload))}
          >
            {t('Make default')}
          </Button>
        )}
        {editable && (
          <Button onClick={() => setEditing(true)}>{t('Edit')}</Button>
        )}
        {provider.removable && (
          <RemoveButton
            name={title}
            uses={`${path}/uses`}
            consequence="Its key is deleted. What uses it stops until you choose another provider for it."
            onRemove={() => api.delete(path).then(reload)}
          />
        )}
      </div>
      {busy && <Note level="info" text="Waiting for the server…" />}
      <Note level="danger" text={error ?? provider.problem} />
      {report?.notes.map((note) => (
        <Note key={note.text} {...note} />
      ))}
      {editing && (
        <ProviderForm
          provider={provider}
          list={list}
          onSaved={changed}
          onClose={() => setEditing(false)}
        />
      )}
    </Entry>
  );
}

interface SelectProps {
  current?: string;
  models: string[];
  onPick(model: string): void;
}

function ModelSelect({ current = '', models, onPick }: SelectProps): ReactNode {
  const t = useT(PHRASES);
  return (
    <select
      aria-label={t('Model')}
      value={current}
      onChange={({ target }) => onPick(target.value)}
    >
      {[...new Set([...models, current])].map((model) => (
        <option key={model} value={model}>
          {model || t('Not chosen')}
        </option>
      ))}
    </select>
  );
}
