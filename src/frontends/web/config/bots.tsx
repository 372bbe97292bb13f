import { type ReactNode, useState } from 'react';
import type { Bot } from '../../../protocol/bot.ts';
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
                consequence="Its connections pass to the default bot, with a new session."
                onRemove={() => api.delete(`/api/bots/${bot.id}`).then(reload)}
              />
            )}
          </div>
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
