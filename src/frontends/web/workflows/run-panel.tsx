import { type ReactNode, useState } from 'react';
import { toText } from '../../../services/workflow/expression.ts';
import type { Input } from '../../../services/workflow/schema.ts';
import { api } from '../api.ts';
import { useT } from '../language.ts';
import { Button, Field, Modal, RequestCard, ViewBlock } from '../ui/index.ts';
import { Status } from './step-node.tsx';
import type { Run } from './use-run.ts';
import { PHRASES } from './zh.ts';

export function RunPanel({
  run,
  onDismiss,
}: {
  run: Run;
  onDismiss(): void;
}): ReactNode {
  const t = useT(PHRASES);
  const { id, end, requests } = run;
  const resumable = end?.status === 'paused' || end?.status === 'interrupted';
  return (
    <section
      className="wf-run wf-fields"
      aria-label={t('This run')}
      aria-live="polite"
    >
      <div className="row">
        <h2>{t('This run')}</h2>
        <Status status={end?.status ?? 'running'} />
        {end && (
          <Button variant="ghost" onClick={onDismiss}>
            {t('Close')}
          </Button>
        )}
      </div>
      {requests.map((request) => (
        <RequestCard
          key={request.id}
          request={request}
          onAnswer={(answer) =>
            api.post(`/api/sessions/${id}/requests/${request.id}`, answer)
          }
        />
      ))}
      <Output label={t('Error')} text={end?.error} />
      {resumable && (
        <Output
          label={t('To go on')}
          text={`minicode workflow resume ${end.runId}`}
        />
      )}
      {Object.entries(end?.outputs ?? {}).map(([name, value]) => (
        <Output key={name} label={name} text={toText(value)} />
      ))}
    </section>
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
  onRun(given: Record<string, string>): void;
  onClose(): void;
}

/** An input that is left empty takes its default. */
export function InputsDialog({
  inputs,
  onRun,
  onClose,
}: DialogProps): ReactNode {
  const t = useT(PHRASES);
  const [given, setGiven] = useState<Record<string, string>>({});
  return (
    <Modal title={t('Inputs')} onClose={onClose}>
      <form
        className="wf-fields"
        onSubmit={(event) => {
          event.preventDefault();
          onRun(
            Object.fromEntries(
              Object.entries(given).filter(([, text]) => text),
            ),
          );
          onClose();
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
        <Button type="submit" variant="primary">
          {t('Start')}
        </Button>
      </form>
    </Modal>
  );
}
