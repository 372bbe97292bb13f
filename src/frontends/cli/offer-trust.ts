import { isCancel, log, select } from '@clack/prompts';
import { printable } from '../../platform/clip.ts';
import type { Translate } from '../../protocol/language.ts';
import type { Project } from '../../services/config/project.ts';

const LISTED_FILES = 12;

/** Resolves to false if the user would rather leave. */
export async function offerTrust(
  project: Project,
  t: Translate,
): Promise<boolean> {
  const files = project.awaitingTrust();
  const listed = [
    ...files.slice(0, LISTED_FILES),
    ...(files.length > LISTED_FILES ? ['…'] : []),
  ];
  const heading = t(
    'This project has its own configuration, which can run programs:',
  );
  log.warn(printable([heading, ...listed].join('\n')));
  const answer = await select({
    message: t('Trust it?'),
    options: [
      { value: false, label: t('No, go on without it') },
      { value: true, label: t('Yes, I have read these files') },
    ],
  });
  if (isCancel(answer)) return false;
  if (answer) await project.setTrusted(true);
  return true;
}
