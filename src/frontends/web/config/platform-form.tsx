import { type ReactNode, useState } from 'react';
import type { Bot } from '../../../protocol/bot.ts';
import type { Status as Platform } from '../../server/feishu/connection.ts';
import type { ProviderList } from '../../server/providers/schemas.ts';
import { api } from '../api.ts';
import { useLoaded } from '../hooks.ts';
import { useT } from '../language.ts';
import { Field } from '../ui/index.ts';
import { useDraft } from './draft.ts';
import { FormModal } from './parts.tsx';
import { checkPassphrase, PassphraseFields } from './passphrase.tsx';
import { PHRASES } from './zh.ts';

export const DOMAINS: Record<string, string> = {
  feishu: 'Feishu',
  lark: 'Lark',
};

interface Props {
  /** Absent to add one. */
  platform?: Platform;
  bots: Bot[];
  onSaved(): Promise<void>;
  onClose(): void;
}

export function PlatformForm({
  platform,
  bots,
  onSaved,
  onClose,
}: Props): ReactNode {
  const t = useT(PHRASES);
  const [enabled, setEnabled] = useState(platform?.enabled ?? true);
  const hasBot = !platform || bots.some(({ id }) => id === platform.bot);
  const { draft, set, bind } = useDraft({
    name: platform?.name ?? '',
    domain: platform?.domain ?? 'feishu',
    appId: platform?.appId ?? '',
    appSecret: '',
    passphrase: '',
    again: '',
    bot: hasBot ? (platform?.bot ?? 'default') : '',
  });
  const providers = useLoaded<ProviderList>('/api/providers').data;
  const sealing = (draft.appSecret && providers?.passphrase) || 'none';
  const isOwn = !Object.hasOwn(DOMAINS, draft.domain);
  const keepsSecret =
    platform?.hasSecret &&
    platform.domain === draft.domain &&
    platform.appId === draft.appId;

  async function save(): Promise<void> {
    checkPassphrase(sealing, draft);
    const { again: _, ...fields } = draft;
    const body = {
      ...fields,
      enabled,
      appSecret: draft.appSecret || undefined,
    };
    if (platform) await api.put(`/api/platforms/${platform.id}`, body);
    else await api.post('/api/platforms', body);
    await onSaved();
  }

  return (
    <FormModal
      title={t(platform ? 'Edit connection' : 'Add connection')}
      onSubmit={save}
      onClose={onClose}
    >
      <div className="config-pair">
        <Field label={t('Name')}>
          <input {...bind('name')} required />
        </Field>
        <Field label={t('Platform')}>
          <select
            value={isOwn ? '' : draft.domain}
            onChange={({ target }) => set({ domain: target.value })}
          >
            {Object.entries(DOMAINS).map(([id, label]) => (
              <option key={id} value={id}>
                {t(label)}
              </option>
            ))}
            <option value="">{t('Another server')}</option>
          </select>
        </Field>
      </div>
      {isOwn && (
        <Field label={t('Address')}>
          <input
            {...bind('domain')}
            type="url"
            required
            placeholder="https://"
          />
        </Field>
      )}
      <Field label="App ID">
        <input {...bind('appId')} required placeholder="cli_…" />
      </Field>
      <Field label={t('App secret')} hint={t('It is never shown again.')}>
        <input
          {...bind('appSecret')}
          type="password"
          autoComplete="new-password"
          required={!keepsSecret}
          placeholder={keepsSecret ? t('Unchanged') : ''}
        />
      </Field>
      <PassphraseFields needed={sealing} bind={bind} />
      <Field label={t('Bot')}>
        <select {...bind('bot')} required>
          {!hasBot && <option value="">{t('Choose a bot')}</option>}
          {bots.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </select>
      </Field>
      <label className="row">
        <input
          type="checkbox"
          checked={enabled}
          onChange={() => setEnabled(!enabled)}
        />
        {t('Stay connected')}
      </label>
    </FormModal>
  );
}
