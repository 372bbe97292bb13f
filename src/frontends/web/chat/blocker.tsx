import { type ReactNode, useState } from 'react';
import type { Blocker } from '../../../protocol/identity.ts';
import { api } from '../api.ts';
import { useT } from '../language.ts';
import { navigate } from '../route.ts';
import { Button, Card } from '../ui/index.ts';
import type { Conversation } from './conversation.ts';
import { copyDraft } from './draft.ts';
import { PHRASES } from './zh.ts';

const ADVICE: Record<Blocker['kind'], string> = {
  bot: 'Choose a bot to go on with. The chat gets its tools.',
  provider:
    'Choose a provider to go on with. The whole conversation is sent to it.',
  folder: 'Bring the folder back, or give another to go on in.',
  locked: 'Press Unlock, at the top of the page, to go on.',
};

/** Says why a chat cannot go on, and offers what could take the place of what is gone. */
export function BlockerCard({
  chat,
  blocker,
}: {
  chat: Conversation;
  blocker: Blocker;
}): ReactNode {
  const t = useT(PHRASES);
  const [folder, setFolder] = useState('');
  const { kind, message, replacements } = blocker;
  const offered = kind === 'locked' ? [] : replacements;

  async function replace(choice: string): Promise<void> {
    const { id } = await api.post<{ id: string }>(`${chat.path}/replacement`, {
      choice,
    });
    chat.dismissError();
    await copyDraft(chat.id, id);
    navigate(`/chat/${id}`);
  }

  return (
    <Card className="request blocker" aria-label={t('This chat cannot go on')}>
      <h3>{t(kind === 'locked' ? 'Its API key is sealed.' : message)}</h3>
      <p className="muted">{t(ADVICE[kind])}</p>
      <div className="row">
        {offered.map(({ id, label, detail }) => (
          <Button key={id} onClick={() => chat.attempt(replace(id))}>
            {label}
            {detail && <small>{t(detail)}</small>}
          </Button>
        ))}
        {kind === 'provider' && (
          <a className="button ghost" href="#/providers">
            {t('Providers')}
          </a>
        )}
      </div>
      {kind === 'folder' && (
        <form
          onSubmit={(event) => {
            event.preventDefault();
            chat.attempt(replace(folder));
          }}
        >
          <input
            required
            aria-label={t('Working folder')}
            placeholder={t('Working folder')}
            value={folder}
            onChange={({ target }) => setFolder(target.value)}
          />
          <Button type="submit">{t('Go on there')}</Button>
        </form>
      )}
    </Card>
  );
}

export function ArchivedCard({ chat }: { chat: Conversation }): ReactNode {
  const t = useT(PHRASES);
  return (
    <Card className="row archived">
      <p>{t('This chat is archived.')}</p>
      <Button
        variant="primary"
        onClick={() => chat.attempt(api.patch(chat.path, { archived: false }))}
      >
        {t('Restore')}
      </Button>
    </Card>
  );
}
