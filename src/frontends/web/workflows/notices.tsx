import { type ReactNode, useContext, useState } from 'react';
import { useT } from '../language.ts';
import { navigate } from '../route.ts';
import { Button } from '../ui/index.ts';
import { NewWorkflow } from './new-workflow.tsx';
import { dropDraft } from './use-draft.ts';
import { DraftContext } from './value-field.tsx';
import { PHRASES } from './zh.ts';

const CHANGED = 'The file has changed on disk since it was opened.';

interface Props {
  error?: string;
  isGone: boolean;
  onOverwrite(): void;
}

/** What stands between the draft and its file, each with the way out. */
export function DraftNotices({ error, isGone, onOverwrite }: Props): ReactNode {
  const t = useT(PHRASES);
  const { file, text, unparsed, isOutdated, hold } = useContext(DraftContext);
  const [naming, setNaming] = useState(false);

  function discard(): void {
    dropDraft(file.name);
    navigate('/workflows');
  }

  return (
    <>
      {error && error !== CHANGED && !isGone && (
        <p className="wf-problem" role="alert">
          {t(error)}
        </p>
      )}
      {(isGone || isOutdated) && (
        <div className="wf-problem row" role="alert">
          {t(isGone ? 'The file has been removed or renamed.' : CHANGED)}
          <Button onClick={() => setNaming(true)}>{t('Save as…')}</Button>
          {isGone ? (
            <Button onClick={discard}>{t('Discard')}</Button>
          ) : (
            <Button onClick={onOverwrite}>{t('Overwrite it')}</Button>
          )}
        </div>
      )}
      {Object.entries(unparsed).map(([field, one]) => (
        <div key={field} className="wf-problem row">
          <b>{t(one.label)}</b> <code>{one.text.slice(0, 60)}</code>{' '}
          {t(one.message)}
          <Button onClick={() => hold(field)}>{t('Discard')}</Button>
        </div>
      ))}
      {file.shadowed && (
        <p className="wf-note muted">
          {t(
            'Elsewhere this name means another workflow, until you run "minicode trust" in the project.',
          )}
        </p>
      )}
      {naming && (
        <NewWorkflow
          from={{ name: file.name, text }}
          onClose={() => setNaming(false)}
        />
      )}
    </>
  );
}
