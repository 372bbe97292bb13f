import { type ReactNode, useState } from 'react';
import { stringify } from 'yaml';
import type {
  WorkflowEntry,
  WorkflowFile,
} from '../../../protocol/workflow.ts';
import { api } from '../api.ts';
import { useAction, useLoaded } from '../hooks.ts';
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

function Opened({ name }: { name: string }): ReactNode {
  const t = useT(PHRASES);
  const { data, error } = useLoaded<WorkflowFile>(urlOf(name));
  if (error) return <Page title={name} description={t(error)} />;
  return data && <Editor opened={data} />;
}

function List(): ReactNode {
  const t = useT(PHRASES);
  const { data = [], error } = useLoaded<WorkflowEntry[]>('/api/workflows');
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
        {data.map(({ name, origin, description }) => (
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
  const { error = '', run } = useAction();

  async function create(): Promise<void> {
    const text = stringify({ name, steps: [] });
    const file = await api.post<WorkflowFile>('/api/workflows', { name, text });
    location.assign(linkTo(file.name));
  }

  return (
    <Modal title={t('New workflow')} onClose={onClose}>
      <form
        className="wf-fields"
        onSubmit={(event) => {
          event.preventDefault();
          run(create);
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
