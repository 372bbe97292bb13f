import { type ReactNode, useState } from 'react';
import type { Bot } from '../../../protocol/bot.ts';
import type { ProviderList } from '../../server/providers/schemas.ts';
import { api } from '../api.ts';
import { useLoaded } from '../hooks.ts';
import { useT } from '../language.ts';
import { Field } from '../ui/index.ts';
import { useDraft } from './draft.ts';
import { FormModal, Note, Suggestions } from './parts.tsx';
import { isNamed } from './provider-form.tsx';
import { PHRASES } from './zh.ts';

interface Props {
  /** Absent to add one. */
  bot?: Bot;
  onSaved(): Promise<void>;
  onClose(): void;
}

export function BotForm({ bot, onSaved, onClose }: Props): ReactNode {
  const t = useT(PHRASES);
  const providers =
    useLoaded<ProviderList>('/api/providers').data?.providers ?? [];
  const [tools, setTools] = useState(bot?.tools);
  const { draft, set, bind } = useDraft({
    name: bot?.name ?? '',
    prompt: bot?.prompt ?? '',
    provider: bot?.provider ?? '',
    model: bot?.model ?? '',
    cwd: bot?.cwd ?? '',
  });
  const names = providers.filter(isNamed).map(({ name }) => name);
  const chosen = providers.find(({ name, inForce }) =>
    draft.provider ? name === draft.provider : inForce,
  );

  async function save(): Promise<void> {
    const filled = Object.entries(draft).filter(([, value]) => value);
    const body = { ...Object.fromEntries(filled), tools };
    if (bot) await api.put(`/api/bots/${bot.id}`, body);
    else await api.post('/api/bots', body);
    await onSaved();
  }

  return (
    <FormModal
      title={t(bot ? 'Edit bot' : 'Add bot')}
      onSubmit={save}
      onClose={onClose}
    >
      <Field label={t('Name')}>
        <input {...bind('name')} required />
      </Field>
      <Field label={t('Prompt')}>
        <textarea {...bind('prompt')} rows={4} />
      </Field>
      <div className="config-pair">
        <Field label={t('Provider')}>
          <select
            value={draft.provider}
            onChange={({ target }) =>
              set({ provider: target.value, model: '' })
            }
          >
            {[...new Set(['', ...names, draft.provider])].map((name) => (
              <option key={name} value={name}>
                {name || t('The one in force')}
              </option>
            ))}
          </select>
        </Field>
        <Field label={t('Model')}>
          <input
            {...bind('model')}
            list="bot-models"
            placeholder={chosen?.model}
          />
        </Field>
      </div>
      <Suggestions id="bot-models" values={chosen?.models ?? []} />
      <Field label={t('Working folder')}>
        <input
          {...bind('cwd')}
          placeholder={t('Where the server was started')}
        />
      </Field>
      <ToolChoice tools={tools} onChange={setTools} />
    </FormModal>
  );
}

interface ChoiceProps {
  /** Absent for all, also those that are installed later. */
  tools?: string[];
  onChange(tools?: string[]): void;
}

function ToolChoice({ tools, onChange }: ChoiceProps): ReactNode {
  const t = useT(PHRASES);
  const { data = [], error } = useLoaded<{ name: string }[]>('/api/tools');
  const names = new Set([...data.map(({ name }) => name), ...(tools ?? [])]);
  return (
    <fieldset>
      <legend>{t('Tools')}</legend>
      <label className="row">
        <input
          type="checkbox"
          checked={!tools}
          onChange={() => onChange(tools ? undefined : [])}
        />
        {t('All tools')}
      </label>
      <Note level="danger" text={error} />
      {tools && (
        <div className="config-tools">
          {[...names].map((name) => (
            <label key={name}>
              <input
                type="checkbox"
                checked={tools.includes(name)}
                onChange={({ target }) =>
                  onChange(
                    target.checked
                      ? [...tools, name]
                      : tools.filter((one) => one !== name),
                  )
                }
              />
              {name}
            </label>
          ))}
        </div>
      )}
    </fieldset>
  );
}
