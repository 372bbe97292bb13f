import type { ReactNode } from 'react';
import type { Bot } from '../../../protocol/bot.ts';
import type { ProviderList } from '../../server/providers/schemas.ts';
import { api } from '../api.ts';
import { useAction, useLoaded } from '../hooks.ts';
import { useT } from '../language.ts';
import { navigate } from '../route.ts';
import { Card } from '../ui/index.ts';

import { PHRASES } from './zh.ts';

const NO_MODEL = /^No model is (configured|named)/;

/** Begins a chat with a bot, or leads to setting up a model. */
export function Start(): ReactNode {
  const t = useT(PHRASES);
  const { data: bots = [], error: unlisted } = useLoaded<Bot[]>('/api/bots');
  const providers = useLoaded<ProviderList>('/api/providers').data?.providers;
  const { error = unlisted ?? '', run } = useAction();

  async function begin(bot: Bot): Promise<void> {
    const { id } = await api.post<{ id: string }>('/api/sessions', {
      bot: bot.id,
    });
    navigate(`/chat/${id}`);
  }

  if (NO_MODEL.test(error))
    return <NoModel hasProvider={Boolean(providers?.length)} />;
  return (
    <div className="chat-column chat-start">
      <div className="chat-welcome">
        <h1>{t('Start a chat')}</h1>
        <p className="muted">{t('Choose the bot to work with.')}</p>
      </div>
      {bots.map((bot, at) => (
        <button
          key={bot.id}
          type="button"
          className="card bot-choice"
          // biome-ignore lint/a11y/noAutofocus: choosing is what the screen is for
          autoFocus={at === 0}
          onClick={() => run(() => begin(bot))}
        >
          <b>{bot.name}</b>
          <span className="muted">
            {bot.prompt || t('A general coding agent')}
          </span>
        </button>
      ))}
      {error && (
        <Card className="error" role="alert">
          {t(error)}
        </Card>
      )}
    </div>
  );
}

/** `hasProvider`: there is one, but it has no model yet. */
function NoModel({ hasProvider }: { hasProvider: boolean }): ReactNode {
  const t = useT(PHRASES);
  return (
    <div className="chat-column chat-start">
      <div className="chat-welcome">
        <h1>{t('Connect a model first')}</h1>
        <p className="muted">
          {t('minicode works with a local server or a hosted API.')}
        </p>
        <a className="button primary" href="#/providers">
          {hasProvider ? t('Choose a model') : t('Add a provider')}
        </a>
      </div>
    </div>
  );
}
