import { type ReactNode, useState } from 'react';
import type {
  ProviderList,
  ProviderView,
} from '../../server/providers/schemas.ts';
import { api } from '../api.ts';
import { useT } from '../language.ts';
import { Field } from '../ui/index.ts';
import { useDraft } from './draft.ts';
import { FormModal, Suggestions } from './parts.tsx';
import { checkPassphrase, PassphraseFields } from './passphrase.tsx';
import { PHRASES } from './zh.ts';

/** A password or a query. The server decides which parts are keys. */
const KEY_IN_ADDRESS = /:[^/]+@|\?.*=./;

interface Props {
  /** Absent to add one. */
  provider?: ProviderView;
  list: ProviderList;
  onSaved(): Promise<void>;
  onClose(): void;
}

export function isNamed({ name }: ProviderView): boolean {
  return !name.startsWith('@');
}

export function providerPath({ name }: ProviderView): string {
  return `/api/providers/${encodeURIComponent(name)}`;
}

export function ProviderForm({
  provider,
  list,
  onSaved,
  onClose,
}: Props): ReactNode {
  const t = useT(PHRASES);
  const start = {
    preset: '',
    name: '',
    address: provider?.address ?? '',
    api: provider?.api ?? '',
    model: provider?.model ?? '',
    contextWindow: String(provider?.contextWindow ?? ''),
    apiKey: '',
    passphrase: '',
    again: '',
  };
  const { draft, set, bind } = useDraft(start);
  const [dropKey, setDropKey] = useState(false);
  const hasKey = provider && provider.key !== 'none';
  const mayHoldKey =
    (draft.apiKey && !dropKey) || KEY_IN_ADDRESS.test(draft.address);
  const sealing = mayHoldKey ? list.passphrase : 'none';

  async function save(): Promise<void> {
    const { again: _, contextWindow, ...text } = draft;
    checkPassphrase(sealing, draft);
    // What is shown may come from a variable, and is saved only if it is changed.
    const changed = Object.entries(text).filter(
      ([key, value]) => value !== start[key as keyof typeof text],
    );
    const body = {
      ...Object.fromEntries(changed),
      ...(contextWindow !== start.contextWindow && {
        contextWindow: Number(contextWindow) || null,
      }),
      ...(dropKey && { apiKey: '' }),
    };
    if (provider) await api.patch(providerPath(provider), body);
    else await api.post('/api/providers', body);
    await onSaved();
  }

  function pick(preset: string): void {
    const { address = '' } = list.presets.find(({ id }) => id === preset) ?? {};
    // A key typed for one vendor must not go to the next.
    set({ preset, address, apiKey: '' });
  }

  return (
    <FormModal
      title={t(provider ? 'Edit provider' : 'Add provider')}
      onSubmit={save}
      onClose={onClose}
    >
      {!provider && (
        <div className="config-pair">
          <Field label={t('Preset')}>
            <select
              value={draft.preset}
              onChange={({ target }) => pick(target.value)}
            >
              <option value="">{t('Another server')}</option>
              {list.presets.map(({ id, label }) => (
                <option key={id} value={id}>
                  {label}
                </option>
              ))}
            </select>
          </Field>
          <Field label={t('Name')}>
            <input
              {...bind('name')}
              placeholder={draft.preset || t('Optional')}
            />
          </Field>
        </div>
      )}
      <Field
        label={t('Address')}
        hint={
          hasKey && t('A change of host, port or scheme drops the stored key.')
        }
      >
        <input
          {...bind('address')}
          required
          placeholder="http://localhost:8080/v1"
        />
      </Field>
      <Field
        label={t('API key')}
        hint={t('It is never shown again. Local servers need none.')}
      >
        <input
          {...bind('apiKey')}
          type="password"
          autoComplete="new-password"
          disabled={dropKey}
          placeholder={hasKey ? t('Unchanged') : ''}
        />
      </Field>
      {hasKey && (
        <label className="row">
          <input
            type="checkbox"
            checked={dropKey}
            onChange={() => setDropKey(!dropKey)}
          />
          {t('Remove the stored key')}
        </label>
      )}
      <PassphraseFields needed={sealing} bind={bind} />
      <Field label={t('Model')}>
        <input
          {...bind('model')}
          list="provider-models"
          placeholder={t('Or import the models after saving')}
        />
      </Field>
      <Suggestions id="provider-models" values={provider?.models ?? []} />
      <div className="config-pair">
        <Field label={t('API format')}>
          <select {...bind('api')}>
            {!provider && <option value="">{t('Automatic')}</option>}
            <option value="chat">Chat Completions</option>
            <option value="responses">Responses</option>
            <option value="anthropic">Anthropic Messages</option>
          </select>
        </Field>
        <Field label={t('Context window')}>
          <input
            {...bind('contextWindow')}
            type="number"
            min={1}
            placeholder={t('Automatic')}
          />
        </Field>
      </div>
    </FormModal>
  );
}
