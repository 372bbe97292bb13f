import { mkdirSync } from 'node:fs';
import { isCancel, select } from '@clack/prompts';
import { printable } from '../../platform/clip.ts';
import { messageOf, UsageError } from '../../platform/errors.ts';
import type { Translate } from '../../protocol/language.ts';

/** Resolves to false if the user would rather leave. */
export async function offerHome(
  folder: string,
  t: Translate,
): Promise<boolean> {
  const question = `This minicode folder cannot hold your data. Create ${folder} for it?`;
  const answer = await select({
    message: printable(t(question)),
    options: [
      { value: false, label: t('No, keep nothing of this run') },
      { value: true, label: t('Yes, keep my data on this computer') },
    ],
  });
  if (isCancel(answer)) return false;
  try {
    if (answer) mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new UsageError(`Cannot create ${folder}: ${messageOf(error)}`);
  }
  return true;
}
