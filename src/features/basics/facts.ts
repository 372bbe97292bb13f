import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Session } from '../../agent/session.ts';
import { slashCommands } from '../../agent/slash.ts';
import { head } from '../../platform/clip.ts';
import { addUsage, noUsage } from '../../protocol/message.ts';
import type { Config } from '../../services/config/index.ts';
import { userPath } from '../../services/storage/user-files.ts';

export function help(session: Session): string {
  return slashCommands(session)
    .toSorted((a, b) => a.name.localeCompare(b.name))
    .map(({ name, aliases = [], usage, description }) => {
      const names = [name, ...aliases].map((one) => `/${one}`).join(', ');
      return `${[names, usage].filter(Boolean).join(' ')} – ${description}`;
    })
    .join('\n');
}

export function tools(session: Session): string {
  const lines = session.tools.offered.map(
    ({ name, description }) =>
      `${name} – ${head(description.split(/(?<=\.)\s|\n/)[0] ?? '', 120)}`,
  );
  return lines.join('\n') || 'The model has no tools.';
}

export async function status(session: Session): Promise<string> {
  const { model, context, log } = session;
  await context.fixedShares();
  const { tokens, basis } = context.read();
  const used = log.messages.reduce(
    (sum, one) =>
      one.role === 'assistant' && one.usage ? addUsage(sum, one.usage) : sum,
    noUsage(),
  );
  const server =
    model.endpoint &&
    `${new URL(model.endpoint.baseUrl).origin} (${model.endpoint.api})`;
  return [
    `Session: ${session.id}`,
    `Folder: ${session.cwd}`,
    `Model: ${model.name}`,
    server && `Server: ${server}`,
    `Mode: ${session.permissions.mode}`,
    `Context: ${tokens} of ${model.contextWindow} tokens (${basis})`,
    `Tokens: ${used.input} in (${used.cacheRead} cached), ${used.output} out`,
  ]
    .filter(Boolean)
    .join('\n');
}

export function configPaths({ folders, project, layers }: Config): string {
  const file = (kind: string, ...usual: string[]): string => {
    const path =
      layers.find(
        (layer) =>
          layer.kind === kind && /config\.json$/i.test(layer.path ?? ''),
      )?.path ?? join(...usual);
    if (!existsSync(path)) return `${path} (absent)`;
    return kind === 'project' && !project.trusted
      ? `${path} (not trusted)`
      : path;
  };
  return [
    `Data folder: ${folders.vault ?? folders.dataDir}`,
    `Project settings: ${file('project', project.root, '.minicode', 'config.json')}`,
    `Your settings: ${file('user', userPath(folders.dataDir, 'config'))}`,
    folders.green &&
      `Baked settings: ${file('baked', folders.installDir, 'config.json')}`,
  ]
    .filter(Boolean)
    .join('\n');
}
