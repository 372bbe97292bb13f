import { type ReactNode, useState } from 'react';
import type { Bot } from '../../../protocol/bot.ts';
import type { Status as Platform } from '../../server/feishu/connection.ts';
import { api } from '../api.ts';
import { useAction, useLoaded } from '../hooks.ts';
import { useT } from '../language.ts';
import { Badge, Button, Icon, Page } from '../ui/index.ts';
import { Empty, Entry, Note, RemoveButton } from './parts.tsx';
import { DOMAINS, PlatformForm } from './platform-form.tsx';
import { PHRASES } from './zh.ts';

const REFRESH_MS = 2000;
const STATES = {
  connecting: { tone: 'warning', label: 'Connecting' },
  connected: { tone: 'success', label: 'Connected' },
  failed: { tone: 'danger', label: 'Failed' },
  off: { tone: 'neutral', label: 'Off' },
} as const;

export function PlatformsPage(): ReactNode {
  const t = useT(PHRASES);
  const { data, error, reload } = useLoaded<Platform[]>(
    '/api/platforms',
    REFRESH_MS,
  );
  const bots = useLoaded<Bot[]>('/api/bots').data ?? [];
  const [form, setForm] = useState<{ platform?: Platform }>();
  return (
    <Page
      title={t('Platforms')}
      description={t(
        'Talk to a bot from Feishu or Lark. Only paired users are served.',
      )}
      actions={
        <Button variant="primary" onClick={() => setForm({})}>
          <Icon name="plus" />
          {t('Add connection')}
        </Button>
      }
    >
      <Note level="danger" text={error} />
      {data?.length === 0 && (
        <Empty
          title={t('No connection yet')}
          text={t(
            'Add the ID and secret of an app that has a bot. No public address is needed.',
          )}
        />
      )}
      {data?.map((platform) => (
        <Connection
          key={platform.id}
          platform={platform}
          bot={bots.find(({ id }) => id === platform.bot)}
          onEdit={() => setForm({ platform })}
          reload={reload}
        />
      ))}
      {form && (
        <PlatformForm
          platform={form.platform}
          bots={bots}
          onSaved={reload}
          onClose={() => setForm(undefined)}
        />
      )}
    </Page>
  );
}

interface Props {
  platform: Platform;
  bot?: Bot;
  onEdit(): void;
  reload(): Promise<void>;
}

function Connection({ platform, bot, onEdit, reload }: Props): ReactNode {
  const t = useT(PHRASES);
  const { error, run } = useAction();
  const { name, domain, users, pairing } = platform;
  const { tone, label } = STATES[platform.state];
  const path = `/api/platforms/${platform.id}`;
  const pair = (): Promise<void> => api.post(`${path}/pairing`).then(reload);
  const unpair = (user: string): Promise<void> =>
    api.delete(`${path}/users/${encodeURIComponent(user)}`).then(reload);
  const paired = users.map((user) => (
    <span key={user} className="row">
      <code>{user}</code>
      <Button
        variant="ghost"
        aria-label={t(`Unpair ${user}`)}
        onClick={() => run(() => unpair(user))}
      >
        <Icon name="close" />
      </Button>
    </span>
  ));
  return (
    <Entry
      title={name}
      badges={<Badge tone={tone}>{t(label)}</Badge>}
      facts={{
        Platform: t(DOMAINS[domain] ?? domain),
        'App ID': platform.appId,
        Bot: bot?.name ?? t('None'),
        'Paired users': users.length > 0 ? paired : t('None'),
      }}
    >
      <div className="row">
        <Button disabled={!platform.enabled} onClick={() => run(pair)}>
          {t('Pair a user')}
        </Button>
        <Button onClick={onEdit}>{t('Edit')}</Button>
        <RemoveButton
          name={name}
          consequence="Its secret and its paired users are deleted."
          onRemove={() => api.delete(path).then(reload)}
        />
      </div>
      {pairing && (
        <div className="config-note info" role="status">
          <code className="config-code">{pairing.code}</code>
          {t(
            `Send this code to the bot in a private chat before ${new Date(pairing.expiresAt).toLocaleTimeString()}. Whoever sends it can run commands here.`,
          )}
        </div>
      )}
      <Note level="danger" text={error ?? platform.error} />
    </Entry>
  );
}
