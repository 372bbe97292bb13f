import { type KeyboardEvent, type ReactNode, useMemo, useState } from 'react';
import type { RunSummary, WorkflowFile } from '../../../protocol/workflow.ts';
import { checkWorkflow } from '../../../services/workflow/check.ts';
import { api } from '../api.ts';
import { useAction, useLoaded } from '../hooks.ts';
import { useMoment, useT } from '../language.ts';
import { Badge, Button, Field } from '../ui/index.ts';
import { Diagram, Problems } from './diagram.tsx';
import { dataOf } from './model/edit.ts';
import { DraftNotices } from './notices.tsx';
import { InputsDialog, RunPanel, RunRequests } from './run-panel.tsx';
import type { ToolInfo } from './tool-fields.tsx';
import { urlOf, useDraft } from './use-draft.ts';
import { RUNS, useRun } from './use-run.ts';
import { DraftContext } from './value-field.tsx';
import { YamlView } from './yaml-view.tsx';
import { PHRASES } from './zh.ts';

interface Props {
  onDisk: WorkflowFile;
  /** The file has been removed or renamed, and `onDisk` is what it last held. */
  isGone: boolean;
  reload(): Promise<void>;
}

export function Editor({ onDisk, isGone, reload }: Props): ReactNode {
  const t = useT(PHRASES);
  const moment = useMoment();
  const draft = useDraft(onDisk);
  const { file, text, dirty } = draft;
  const tools = useLoaded<ToolInfo[]>('/api/tools').data;
  const data = useMemo(() => dataOf(text), [text]);
  const { workflow, problems } = useMemo(
    () => checkWorkflow(text, file.name, tools),
    [text, file.name, tools],
  );
  const held = Object.keys(draft.unparsed).length;
  const problemCount = problems.length + held;
  const [asText, setAsText] = useState(!data);
  const [asking, setAsking] = useState(false);
  const { error = draft.refusal, run: act } = useAction();
  const showsDiagram = data && !asText;

  const all = useLoaded<RunSummary[]>(RUNS);
  const runs = (all.data ?? []).filter(
    (one) => (one.file?.name ?? one.workflow.toLowerCase()) === file.name,
  );
  const [chosenRun, chooseRun] = useState<string>();
  const run = useRun(runs.find(({ runId }) => runId === chosenRun) ?? runs[0]);
  // The steps' addresses mean something only in the text that was run.
  const showsSteps =
    Boolean(showsDiagram) && run?.file?.hash === file.hash && !dirty;

  /** A refusal may mean that the file has changed, or is gone. */
  async function save(overwrite?: boolean): Promise<WorkflowFile> {
    if (held > 0)
      throw new Error(
        'Correct or discard what is typed in the marked field first.',
      );
    return draft.save(overwrite).finally(reload);
  }

  async function start(inputs: Record<string, string>): Promise<void> {
    const { hash } = await save();
    // Tabs that know of the same runs and press Run start one more, not one each.
    await api.post(
      `${urlOf(file.name)}/runs`,
      { inputs, hash },
      `after ${runs[0]?.runId}`,
    );
    chooseRun(undefined);
    await all.reload();
  }

  async function onRun(): Promise<void> {
    if (!workflow || held > 0)
      throw new Error('Fix the problems before you run this workflow.');
    if (Object.keys(workflow.inputs).length > 0) setAsking(true);
    else await start({});
  }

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

  const runPanel = run && (
    <>
      <Field label={t('Runs')}>
        <select
          value={run.runId}
          onChange={({ target }) => chooseRun(target.value)}
        >
          {runs.map(({ runId, startedAt, status }) => (
            <option key={runId} value={runId}>
              {moment(startedAt)} · {t(status)}
            </option>
          ))}
        </select>
      </Field>
      <RunPanel run={run} listsSteps={!showsSteps} />
    </>
  );
  return (
    <DraftContext value={draft}>
      <section
        className="wf-editor"
        aria-label={file.name}
        onKeyDown={onKeyDown}
      >
        <header className="row">
          <a className="wf-back" href="#/workflows">
            {t('Workflows')}
          </a>
          <h1>{file.name}</h1>
          <Badge tone={dirty ? 'warning' : 'neutral'}>
            {t(dirty ? 'unsaved' : file.origin)}
          </Badge>
          {problemCount > 0 && (
            <Badge tone="danger">{t(`Problems: ${problemCount}`)}</Badge>
          )}
          <div className="row">
            <Button
              repeats
              variant="ghost"
              disabled={!draft.undo}
              onClick={draft.undo}
            >
              {t('Undo')}
            </Button>
            <Button
              repeats
              variant="ghost"
              disabled={!draft.redo}
              onClick={draft.redo}
            >
              {t('Redo')}
            </Button>
            <Button
              variant="ghost"
              disabled={isGone}
              onClick={() => act(draft.revert)}
            >
              {t('Revert')}
            </Button>
            <Button disabled={!data} onClick={() => setAsText(!asText)}>
              {showsDiagram ? 'YAML' : t('Diagram')}
            </Button>
            <Button disabled={isGone} onClick={() => act(save)}>
              {t('Save')}
            </Button>
            <Button
              variant="primary"
              disabled={isGone || runs[0]?.status === 'running'}
              onClick={() => act(onRun)}
            >
              {t('Run')}
            </Button>
          </div>
        </header>
        <DraftNotices
          error={error}
          isGone={isGone}
          onOverwrite={() => act(() => save(true))}
        />
        <RunRequests run={run} />
        {showsDiagram ? (
          <Diagram
            data={data}
            problems={problems}
            progress={showsSteps && run ? run.steps : {}}
            tools={tools ?? []}
          >
            {runPanel}
          </Diagram>
        ) : (
          <div className="wf-body">
            <YamlView problems={problems} onType={() => setAsText(true)} />
            <aside className="wf-side wf-fields">
              {runPanel}
              <Problems problems={problems} />
              {problemCount === 0 && (
                <p className="muted">{t('The workflow is valid.')}</p>
              )}
            </aside>
          </div>
        )}
        {asking && workflow && (
          <InputsDialog
            inputs={workflow.inputs}
            onRun={start}
            onClose={() => setAsking(false)}
          />
        )}
      </section>
    </DraftContext>
  );
}
