import { type ReactNode, useEffect, useState } from 'react';
import { stringify } from 'yaml';
import type {
  WorkflowEntry,
  WorkflowFile,
} from '../../../protocol/workflow.ts';
import { api, messageOf } from '../api.ts';
import { useT } from '../language.ts';
import { usePath } from '../route.ts';
import { Badge, Button, Field, Modal, Page } from '../ui/index.ts';
import { Editor } from './editor.tsx';
import { urlOf } from './use-draft.ts';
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

function linkTo(name: string): string {
  return `#/workflows/${encodeURIComponent(name)}`;
}

function useFetched<T>(url: string): { value?: T; error?: string } {
  const [state, setState] = useState<{ value?: T; error?: string }>({});
  useEffect(() => {
    api.get<T>(url).then(
      (value) => setState({ value }),
      (failure) => setState({ error: messageOf(failure) }),
    );
  }, [url]);
  return state;
}

function Opened({ name }: { name: string }): ReactNode {
  const t = useT(PHRASES);
  const { value, error } = useFetched<WorkflowFile>(urlOf(name));
  if (error) return <Page title={name} description={t(error)} />;
  return value && <Editor opened={value} />;
}

function List(): ReactNode {
  const t = useT(PHRASES);
  const { value = [], error } = useFetched<WorkflowEntry[]>('/api/workflows');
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
        {value.map(({ name, origin, description }) => (
          <a key={name} className="card" href={linkTo(name)}>
            <div className="row">
              <h2>{name}</h2>
              <Badge>{t(origin)}</Badge>
            </div>
            <p className="muted">{description}</p>
          </a>
        ))}
      </div>
      {creating && <NewWorkflow onClose={() => setCreating(false)} />}
    </Page>
  );
}

function NewWorkflow({ onClose }: { onClose(): void }): ReactNode {
  const t = useT(PHRASES);
  const [name, setName] = useState('');
  const [error, setError] = useState('');
  return (
    <Modal title={t('New workflow')} onClose={onClose}>
      <form
        className="wf-fields"
        onSubmit={(event) => {
          event.preventDefault();
          api
            .post<WorkflowFile>('/api/workflows', {
              name,
              text: stringify({ name, steps: [] }),
            })
            .then(
              (file) => location.assign(linkTo(file.name)),
              (failure) => setError(messageOf(failure)),
            );
        }}
      >
        <Field
          label={t('Name')}
          hint={t('It is saved in .minicode/workflows/ in the project.')}
          error={t(error)}
        >
          <input
            required
            value={name}
            onChange={({ target }) => setName(target.value)}
          />
        </Field>
        <Button type="submit" variant="primary">
          {t('Create')}
        </Button>
      </form>
    </Modal>
  );
}
