import { type ReactNode, useState } from 'react';
import { stringify } from 'yaml';
import type { WorkflowFile } from '../../../protocol/workflow.ts';
import { api } from '../api.ts';
import { useAction } from '../hooks.ts';
import { useT } from '../language.ts';
import { Button, Field, Modal } from '../ui/index.ts';
import { dropDraft } from './use-draft.ts';
import { PHRASES } from './zh.ts';

export function linkTo(name: string): string {
  return `#/workflows/${encodeURIComponent(name)}`;
}

interface Props {
  /** A draft to save under the new name. Without it, the workflow starts empty. */
  from?: { name: string; text: string };
  onClose(): void;
}

export function NewWorkflow({ from, onClose }: Props): ReactNode {
  const t = useT(PHRASES);
  const [name, setName] = useState(from?.name ?? '');
  const { error = '', run } = useAction();

  async function create(): Promise<void> {
    const text = from?.text ?? stringify({ name, steps: [] });
    const file = await api.post<WorkflowFile>('/api/workflows', { name, text });
    if (from) dropDraft(from.name);
    onClose();
    location.assign(linkTo(file.name));
  }

  return (
    <Modal title={t(from ? 'Save as…' : 'New workflow')} onClose={onClose}>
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
