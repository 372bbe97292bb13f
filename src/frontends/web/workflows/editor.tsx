import { type KeyboardEvent, type ReactNode, useMemo, useState } from 'react';
import type { WorkflowFile } from '../../../protocol/workflow.ts';
import { checkWorkflow } from '../../../services/workflow/check.ts';
import { api, messageOf } from '../api.ts';
import { useT } from '../language.ts';
import { Badge, Button } from '../ui/index.ts';
import { Diagram, Problems } from './diagram.tsx';
import { dataOf } from './model/edit.ts';
import { retyped } from './model/lines.ts';
import { InputsDialog, RunPanel } from './run-panel.tsx';
import { useDraft } from './use-draft.ts';
import { useRun } from './use-run.ts';
import { PHRASES } from './zh.ts';

export function Editor({ opened }: { opened: WorkflowFile }): ReactNode {
  const t = useT(PHRASES);
  const draft = useDraft(opened);
  const { file, text, dirty } = draft;
  const { run, start, dismiss } = useRun(file.name);
  const data = useMemo(() => dataOf(text), [text]);
  const { workflow, problems } = useMemo(
    () => checkWorkflow(text, file.name),
    [text, file.name],
  );
  const [asText, setAsText] = useState(!data);
  const [asking, setAsking] = useState(false);
  const [error, setError] = useState('');
  const showsDiagram = data && !asText;

  function attempt(work: () => Promise<unknown>): void {
    setError('');
    work().catch((failure) => setError(messageOf(failure)));
  }

  function edit(change: (text: string) => string): boolean {
    try {
      draft.change(change(text));
      setError('');
      return true;
    } catch (failure) {
      setError(messageOf(failure));
      return false;
    }
  }

  const saveAndRun = (inputs: Record<string, string>): void =>
    attempt(async () => start(await draft.save(), inputs));

  function onKeyDown({
    key,
    ctrlKey,
    metaKey,
    shiftKey,
    target,
  }: KeyboardEvent): void {
    if ((target as Element).matches('input, textarea')) return;
    if ((ctrlKey || metaKey) && key.toLowerCase() === 'z')
      (shiftKey ? draft.redo : draft.undo)?.();
  }

  const runPanel = run && <RunPanel run={run} onDismiss={dismiss} />;
  return (
    <section className="wf-editor" aria-label={file.name} onKeyDown={onKeyDown}>
      <header className="row">
        <a className="wf-back" href="#/workflows">
          {t('Workflows')}
        </a>
        <h1>{file.name}</h1>
        <Badge tone={dirty ? 'warning' : 'neutral'}>
          {t(dirty ? 'unsaved' : file.origin)}
        </Badge>
        {problems.length > 0 && (
          <Badge tone="danger">{t(`Problems: ${problems.length}`)}</Badge>
        )}
        <div className="row">
          <Button variant="ghost" disabled={!draft.undo} onClick={draft.undo}>
            {t('Undo')}
          </Button>
          <Button variant="ghost" disabled={!draft.redo} onClick={draft.redo}>
            {t('Redo')}
          </Button>
          <Button variant="ghost" onClick={() => attempt(draft.reopen)}>
            {t('Revert')}
          </Button>
          <Button disabled={!data} onClick={() => setAsText(!asText)}>
            {showsDiagram ? 'YAML' : t('Diagram')}
          </Button>
          <Button onClick={() => attempt(draft.save)}>{t('Save')}</Button>
          {run && !run.end ? (
            <Button
              variant="danger"
              onClick={() =>
                attempt(() => api.post(`/api/workflow-runs/${run.id}/stop`))
              }
            >
              {t('Stop')}
            </Button>
          ) : (
            <Button
              variant="primary"
              onClick={() => {
                if (!workflow)
                  setError('Fix the problems before you run this workflow.');
                else if (Object.keys(workflow.inputs).length > 0)
                  setAsking(true);
                else saveAndRun({});
              }}
            >
              {t('Run')}
            </Button>
          )}
        </div>
      </header>
      {error && (
        <p className="wf-problem" role="alert">
          {t(error)}
        </p>
      )}
      {file.shadowed && (
        <p className="wf-note muted">
          {t(
            'Elsewhere this name means another workflow, until you run "minicode trust" in the project.',
          )}
        </p>
      )}
      {showsDiagram ? (
        <Diagram
          data={data}
          problems={problems}
          progress={run?.hash === file.hash && !dirty ? run.steps : {}}
          onEdit={edit}
        >
          {runPanel}
        </Diagram>
      ) : (
        <div className="wf-body">
          <textarea
            className="wf-yaml wf-code"
            aria-label="YAML"
            wrap="off"
            spellCheck={false}
            value={text.replaceAll('\r\n', '\n')}
            onChange={({ target }) => {
              setAsText(true);
              draft.change(retyped(text, target.value), 'typing');
            }}
          />
          <aside className="wf-side wf-fields">
            {runPanel}
            <Problems problems={problems} />
            {workflow && <p className="muted">{t('The workflow is valid.')}</p>}
          </aside>
        </div>
      )}
      {asking && workflow && (
        <InputsDialog
          inputs={workflow.inputs}
          onRun={saveAndRun}
          onClose={() => setAsking(false)}
        />
      )}
    </section>
  );
}
