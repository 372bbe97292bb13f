import { type ReactNode, useState } from 'react';
import type { ProviderList } from '../../server/providers/schemas.ts';
import { api } from '../api.ts';
import { useLoaded } from '../hooks.ts';
import { useT } from '../language.ts';
import { Button, Field } from '../ui/index.ts';
import { useDraft } from './draft.ts';
import { FormModal } from './parts.tsx';
import { PHRASES } from './zh.ts';

type Needed = ProviderList['passphrase'];
type Draft = ReturnType<typeof useDraft<'passphrase' | 'again'>>;

/** What a form needs beside a secret that will be sealed. */
export function PassphraseFields({
  needed,
  bind,
}: {
  needed: Needed;
  bind: Draft['bind'];
}): ReactNode {
  const t = useT(PHRASES);
  if (needed === 'none') return null;
  return (
    <>
      <Field
        label={t('Passphrase')}
        hint={t(
          'This folder may travel, so the key is sealed with a passphrase.',
        )}
      >
        <input {...bind('passphrase')} type="password" required />
      </Field>
      {needed === 'new' && (
        <Field label={t('The passphrase again')}>
          <input {...bind('again')} type="password" required />
        </Field>
      )}
    </>
  );
}

export function checkPassphrase(
  needed: Needed,
  { passphrase, again }: Draft['draft'],
): void {
  if (needed === 'new' && again !== passphrase)
    throw new Error('The two passphrases differ.');
}

/** Shown on every page while anything is sealed. */
export function UnlockBar(): ReactNode {
  const t = useT(PHRASES);
  const { data, reload } = useLoaded<{ locked: boolean }>('/api/unlock');
  const [asking, setAsking] = useState(false);
  if (!data?.locked) return null;
  return (
    <>
      <div className="notice-bar" role="status">
        {t(
          'Keys and secrets are sealed. What needs them waits for the passphrase.',
        )}
        <Button onClick={() => setAsking(true)}>{t('Unlock')}</Button>
      </div>
      {asking && (
        <UnlockForm onSaved={reload} onClose={() => setAsking(false)} />
      )}
    </>
  );
}

interface UnlockProps {
  onSaved(): Promise<void>;
  onClose(): void;
}

function UnlockForm({ onSaved, onClose }: UnlockProps): ReactNode {
  const t = useT(PHRASES);
  const { draft, bind } = useDraft({ passphrase: '' });
  return (
    <FormModal
      title={t('Unlock')}
      verb="Unlock"
      onSubmit={() => api.post('/api/unlock', draft).then(onSaved)}
      onClose={onClose}
    >
      <Field
        label={t('Passphrase')}
        hint={t(
          'If it is lost, remove what has a sealed key and add it again.',
        )}
      >
        <input {...bind('passphrase')} type="password" required />
      </Field>
    </FormModal>
  );
}
