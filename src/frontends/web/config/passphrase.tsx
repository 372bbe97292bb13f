import type { ReactNode } from 'react';
import type { ProviderList } from '../../server/providers/shapes.ts';
import { useT } from '../language.ts';
import { Field } from '../ui/index.ts';
import type { useDraft } from './data.ts';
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
