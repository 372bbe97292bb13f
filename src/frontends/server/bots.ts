import type { Bot } from '../../protocol/bot.ts';
import { dataPath } from '../../services/storage/layout.ts';
import { readRecord, updateRecord } from '../../services/storage/records.ts';
import { HttpError } from './route.ts';

export const DEFAULT_BOT = 'default';

/** The stored bots. The file is read anew, as another server may share it. */
export class Bots {
  private readonly path: string;
  private readonly listeners: ((id: string) => unknown)[] = [];

  constructor(stateDir: string) {
    this.path = dataPath(stateDir, 'bots');
  }

  list(): Bot[] {
    const bots = readRecord<{ bots?: Bot[] }>(this.path)?.bots ?? [];
    return bots.some(({ id }) => id === DEFAULT_BOT)
      ? bots
      : [{ id: DEFAULT_BOT, name: 'minicode' }, ...bots];
  }

  get(id: string): Bot | undefined {
    return this.list().find((bot) => bot.id === id);
  }

  require(id: string): Bot {
    const bot = this.get(id);
    if (!bot) throw new HttpError(404, `There is no bot "${id}".`);
    return bot;
  }

  save(bot: Bot): Promise<void> {
    return this.change((bots) => {
      const at = bots.findIndex(({ id }) => id === bot.id);
      return at < 0 ? [...bots, bot] : bots.with(at, bot);
    });
  }

  async remove(id: string): Promise<void> {
    if (id === DEFAULT_BOT)
      throw new HttpError(400, 'The default bot cannot be deleted.');
    this.require(id);
    await this.change((bots) => bots.filter((bot) => bot.id !== id));
    for (const listener of this.listeners) await listener(id);
  }

  onRemove(listener: (id: string) => unknown): void {
    this.listeners.push(listener);
  }

  private change(edit: (bots: Bot[]) => Bot[]): Promise<void> {
    return updateRecord(this.path, () => ({ bots: edit(this.list()) }));
  }
}
