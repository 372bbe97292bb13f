/**
 * The Workflows page. The YAML text is the only model: use-draft.ts holds it with
 * its history, and model/ changes it line by line. diagram.tsx draws it, and the
 * forms write each key press into it (value-field.tsx). Runs are the server's,
 * which use-run.ts follows and run-panel.tsx shows.
 */
import { type ReactNode, useState } from 'react';
import type {
  RunSummary,
  WorkflowEntry,
  WorkflowFile,
} from '../../../protocol/workflow.ts';
import { useLoaded } from '../hooks.ts';
import { useMoment, useT } from '../language.ts';
import { usePath } from '../route.ts';
import { Badge, Button, Page } from '../ui/index.ts';
import { Editor } from './editor.tsx';
import { linkTo, NewWorkflow } from './new-workflow.tsx';
import { RunPanel, RunRequests } from './run-panel.tsx';
import { Status } from './step-node.tsx';
import { draftNames, keptDraft, urlOf } from './use-draft.ts';
import { RUNS, useRun } from './use-run.ts';
import './workflows.css';
import { PHRASES } from './zh.ts';

export function WorkflowsPage(): ReactNode {
  const name = usePath().split('/')[2];
  return name ? (
    <Opened key={name} name={decodeURIComponent(name)} />
  ) : (
    <List />
  );
}

function Opened({ name }: { name: string }): ReactNode {
  const t = useT(PHRASES);
  const {
    data,
    error,
    isGone = false,
    reload,
  } = useLoaded<WorkflowFile>(urlOf(name));
  const file = data ?? (isGone ? keptDraft(name)?.base : undefined);
  if (file) return <Editor onDisk={file} isGone={isGone} reload={reload} />;
  return error && <Page title={name} description={t(error)} />;
}

function List(): ReactNode {
  const t = useT(PHRASES);
  const { data, error } = useLoaded<WorkflowEntry[]>('/api/workflows');
  const runs = useLoaded<RunSummary[]>(RUNS).data ?? [];
  const drafts = draftNames();
  const stranded = drafts.filter((name) =>
    data?.every((one) => one.name !== name),
  );
  const [creating, setCreating] = useState(false);
  return (
    <Page
      title={t('Workflows')}
      description={t(
        'Steps that run in order, each workflow kept as a YAML file.',
      )}
      actions={
        <Button variant="primary" onClick={() => setCreating(true)}>
          {t('New workflow')}
        </Button>
      }
    >
      {error && (
        <p className="error" role="alert">
          {t(error)}
        </p>
      )}
      <div className="wf-list">
        {data?.map(({ name, origin, description }) => (
          <a key={name} className="card" href={linkTo(name)}>
            <div className="row">
              <h2>{name}</h2>
              <Badge>{t(origin)}</Badge>
              {drafts.includes(name) && (
                <Badge tone="warning">{t('unsaved')}</Badge>
              )}
            </div>
            <p className="muted">{description}</p>
          </a>
        ))}
        {stranded.map((name) => (
          <a key={name} className="card" href={linkTo(name)}>
            <div className="row">
              <h2>{name}</h2>
              <Badge tone="warning">{t('unsaved')}</Badge>
            </div>
            <p className="muted">
              {t('The file has been removed or renamed.')}
            </p>
          </a>
        ))}
      </div>
      {runs.length > 0 && <h2>{t('Runs')}</h2>}
      {runs.map((summary) => (
        <RunEntry key={summary.runId} summary={summary} />
      ))}
      {creating && <NewWorkflow onClose={() => setCreating(false)} />}
    </Page>
  );
}

function RunEntry({ summary }: { summary: RunSummary }): ReactNode {
  const moment = useMoment();
  const [chosen, choose] = useState<boolean>();
  const open = chosen ?? summary.status === 'running';
  const run = useRun(open ? summary : undefined);
  return (
    <details
      className="card wf-entry"
      open={open}
      onToggle={({ currentTarget }) => choose(currentTarget.open)}
    >
      <summary>
        <b>{summary.workflow}</b>
        <span className="muted">{moment(summary.startedAt)}</span>
        <Status status={summary.status} />
      </summary>
      <RunRequests run={run} />
      {run && <RunPanel run={run} listsSteps />}
    </details>
  );
}
