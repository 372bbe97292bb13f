import { resolve } from 'node:path';
import type { Session } from '../../agent/session.ts';
import type { App, SessionOptions } from '../../app/app.ts';
import { localModelFiles } from '../../app/models.ts';
import { UsageError } from '../../platform/errors.ts';
import { isFolder } from '../../platform/find-file.ts';
import { realPath } from '../../platform/paths.ts';
import type { Bot } from '../../protocol/bot.ts';
import { createModel } from '../../services/llm/index.ts';
import { isAbout, parseRule } from '../../services/permission/rule.ts';

/** A bot's working folder; a relative one starts at the server's. */
export function folderOf({ cwd = '.' }: Bot, base: string): string {
  const folder = resolve(base, cwd);
  if (!isFolder(folder)) throw new UsageError(`There is no folder ${folder}.`);
  return realPath(folder);
}

/** Opens a session with the bot's model and tools. */
export async function openAs(
  bot: Bot,
  app: App,
  options: Omit<SessionOptions, 'attended'>,
): Promise<Session> {
  const { provider, model } = bot;
  const local = !provider && localModelFiles(app.config).length > 0;
  const choice = { ...(provider && { provider }), ...(model && { model }) };
  const chooses = (provider || model) && !local && !options.model;
  const session = await app.openSession({
    ...options,
    ...(chooses && {
      model: createModel(app.config.endpoint(choice), app.http),
    }),
    tools: toolsOf(bot, options.tools),
    attended: true,
  });
  try {
    if (model && session.model.local)
      session.model = await session.model.local.with({ model });
    return session;
  } catch (error) {
    await app.closeSession(session);
    throw error;
  }
}

/** A bot can narrow what `--tools` offers, but never widen it. */
function toolsOf(
  { tools }: Bot,
  offered: readonly string[] | undefined,
): readonly string[] | undefined {
  if (!tools || !offered) return tools ?? offered;
  const picks = offered.map(parseRule);
  return tools.filter((name) => picks.some((pick) => isAbout(pick, name)));
}
