import { type ReactNode, useState } from 'react';
import { toText } from '../../../services/workflow/expression.ts';
import type { Input } from '../../../services/workflow/schema.ts';
import { api, randomKey } from '../api.ts';
import { useAction } from '../hooks.ts';
import { translateFaults, useT } from '../language.ts';
import { modeLabel } from '../modes.ts';
import {
  Button,
  Field,
  Modal,
  RequestCard,
  reveal,
  ViewBlock,
} from '../ui/index.ts';
import { Status } from './step-node.tsx';
import { RUNS, type Run } from './use-run.ts';
import { PHRASES } from './zh.ts';

export function RunRequests({ run }: { run?: Run }): ReactNode {
  const { sessionId, requests = [] } = run ?? {};
  if (!sessionId || requests.length === 0) return null;
  return (
    <div className="wf-requests wf-fields">
      {requests.map((request) => (
        <RequestCard key={request.id} session={sessionId} request={request} />
      ))}
    </div>
  );
}

/** How a run stands, with the buttons that stop or resume it. `listsSteps` is for when no diagram shows them. */
export function RunPanel({
  run,
  listsSteps,
}: {
  run: Run;
  listsSteps: boolean;
}): ReactNode {
  const t = useT(PHRASES);
  const [resuming, setResuming] = useState(false);
  const action = useAction();
  const { runId, sessionId, status, end } = run;
  return (
    <section
      className="wf-run wf-fields"
      aria-label={t('This run')}
      aria-live="polite"
    >
      <div className="row">
        <Status status={status} />
        {status === 'running' && (
          <Button
            variant="danger"
            onClick={() => action.run(() => api.post(`${RUNS}/${runId}/stop`))}
          >
            {t('Stop')}
          </Button>
        )}
        {status !== 'running' && status !== 'succeeded' && (
          <Button onClick={() => setResuming(true)}>{t('Resume')}</Button>
        )}
        {sessionId && <a href={`#/chat/${sessionId}`}>{t('Its chat')}</a>}
      </div>
      {listsSteps &&
        Object.values(run.steps).map(({ address, path, status }) => (
          <div key={address} className="row">
            <code>{reveal(path)}</code>
            <Status status={status} />
          </div>
        ))}
      <Output
        label={t('Error')}
        text={action.error ? t(action.error) : end?.error}
      />
      {Object.entries(end?.outputs ?? {}).map(([name, value]) => (
        <Output key={name} label={name} text={toText(value)} />
      ))}
      {resuming && (
        <ResumeDialog run={run} onClose={() => setResuming(false)} />
      )}
    </section>
  );
}

function ResumeDialog({
  run,
  onClose,
}: {
  run: Run;
  onClose(): void;
}): ReactNode {
  const t = useT(PHRASES);
  const { error, run: act } = useAction();
  const { runId, repeats, mode, flags } = run;
  const [once] = useState(randomKey);
  const resume = (): Promise<void> =>
    api.post(`${RUNS}/${runId}/resume`, {}, once).then(onClose);
  return (
    <Modal title={t('Resume')} onClose={onClose}>
      <div className="wf-fields">
        <p>
          {t(
            'Finished steps are skipped. The run goes on with the workflow as it was when the run began.',
          )}
        </p>
        <Output
          label={t('These steps had begun, and run again from their start')}
          text={repeats.join('\n')}
        />
        {/* An older log has no mode, and does not say which steps had begun. */}
        {repeats.length === 0 && (
          <p>
            {mode
              ? t('No step is repeated.')
              : t('A step that had begun runs again from its start.')}
          </p>
        )}
        {mode && <p className="muted">{t(`Mode: ${modeLabel(mode)}`)}</p>}
        <Output
          label={t('The run keeps these options')}
          text={flags.join('\n')}
        />
        {error && (
          <p className="error" role="alert">
            {t(error)}
          </p>
        )}
        <Button variant="primary" onClick={() => act(resume)}>
          {t('Resume')}
        </Button>
      </div>
    </Modal>
  );
}

export function Output({
  label,
  text,
}: {
  label: string;
  text?: string;
}): ReactNode {
  if (!text) return null;
  return (
    <div>
      <h3>{label}</h3>
      <ViewBlock view={{ kind: 'text', text }} />
    </div>
  );
}

interface DialogProps {
  inputs: Record<string, Input>;
  /** If it fails, the dialog stays with all that was typed. */
  onRun(given: Record<string, string>): Promise<void>;
  onClose(): void;
}

/** An input that is left empty takes its default. */
export function InputsDialog({
  inputs,
  onRun,
  onClose,
}: DialogProps): ReactNode {
  const t = useT(PHRASES);
  const { error, run } = useAction();
  const [given, setGiven] = useState<Record<string, string>>({});
  return (
    <Modal title={t('Inputs')} onClose={onClose}>
      <form
        className="wf-fields"
        onSubmit={(event) => {
          event.preventDefault();
          const filled = Object.entries(given).filter(([, text]) => text);
          run(() => onRun(Object.fromEntries(filled)).then(onClose));
        }}
      >
        {Object.entries(inputs).map(([name, input]) => (
          <Field key={name} label={name} hint={input.description}>
            <textarea
              rows={1}
              required={input.required && input.default === undefined}
              placeholder={toText(input.default)}
              onChange={({ target }) =>
                setGiven({ ...given, [name]: target.value })
              }
            />
          </Field>
        ))}
        {error && (
          <p className="error" role="alert">
            {translateFaults(t, error)}
          </p>
        )}
        <Button type="submit" variant="primary">
          {t('Start')}
        </Button>
      </form>
    </Modal>
  );
}
