import { type ReactNode, useState } from 'react';
import type { Bot } from '../../../protocol/bot.ts';
import type { ProviderList } from '../../server/providers/schemas.ts';
import { api } from '../api.ts';
import { useLoaded } from '../hooks.ts';
import { useT } from '../language.ts';
import { Badge, Button, Icon, Page } from '../ui/index.ts';
import { BotForm } from './bot-form.tsx';
import { Entry, Note, RemoveButton } from './parts.tsx';
import { PHRASES } from './zh.ts';

export function BotsPage(): ReactNode {
  const t = useT(PHRASES);
  const { data, error, reload } = useLoaded<Bot[]>('/api/bots');
  const providers = useLoaded<ProviderList>('/api/providers').data?.providers;
  const isStranded = ({ provider, preset }: Bot): boolean =>
    Boolean(
      provider && !preset && providers?.every(({ name }) => name !== provider),
    );
  const [form, setForm] = useState<{ bot?: Bot }>();
  return (
    <Page
      title={t('Bots')}
      description={t(
        'Each has its own prompt, model, tools and working folder.',
      )}
      actions={
        <Button variant="primary" onClick={() => setForm({})}>
          <Icon name="plus" />
          {t('Add bot')}
        </Button>
      }
    >
      <Note level="danger" text={error} />
      {data?.map((bot) => (
        <Entry
          key={bot.id}
          title={bot.name}
          badges={
            bot.id === 'default' && <Badge tone="accent">{t('Default')}</Badge>
          }
          facts={{
            Prompt: bot.prompt && (
              <span className="config-prompt">{bot.prompt}</span>
            ),
            Model:
              [bot.provider, bot.model].filter(Boolean).join(' · ') ||
              t('The one in force'),
            Tools: bot.tools
              ? bot.tools.join(', ') || t('None')
              : t('All tools'),
            'Working folder': bot.cwd ?? t('Where the server was started'),
          }}
        >
          <div className="row">
            <Button onClick={() => setForm({ bot })}>{t('Edit')}</Button>
            {bot.id !== 'default' && (
              <RemoveButton
                name={bot.name}
                uses={`/api/bots/${bot.id}/uses`}
                consequence="What uses it stops until you choose another bot for it. Chats can still be read."
                onRemove={() => api.delete(`/api/bots/${bot.id}`).then(reload)}
              />
            )}
          </div>
          {isStranded(bot) && (
            <Note
              level="danger"
              text="Its provider has been removed. Choose another in Edit."
            />
          )}
        </Entry>
      ))}
      {form && (
        <BotForm
          bot={form.bot}
          onSaved={reload}
          onClose={() => setForm(undefined)}
        />
      )}
    </Page>
  );
}
