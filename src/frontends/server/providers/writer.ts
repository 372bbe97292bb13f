import { Queue } from '../../../platform/queue.ts';
import type { Config } from '../../../services/config/index.ts';
import {
  type SettingChange,
  saveSettings,
} from '../../../services/config/save.ts';
import { sealStick } from '../../../services/config/stick-keys.ts';
import type { Hub } from '../hub.ts';
import { refuseStrayKey, setting } from './changes.ts';
import { listProviders, namesIn, serverOf } from './list.ts';
import type { ProviderList, Report } from './schemas.ts';
import type { Finding } from './trial.ts';

/** Changes config.json for one request at a time, so that none undoes another. */
export class Writer {
  private readonly writes = new Queue();

  save(
    hub: Hub,
    plan: (config: Config) => SettingChange[],
  ): Promise<ProviderList> {
    return this.writes.add(async () => {
      // The file may have been edited by hand since it was read.
      await hub.reload();
      const changes = plan(hub.config);
      if (changes.length > 0) {
        refuseStrayKey(hub.config, changes);
        await saveSettings(hub.config.folders, changes);
        await sealStick(hub.config);
        await hub.reload();
      }
      return listProviders(hub.config);
    });
  }

  /** Asks a provider's server, and keeps what that shows. */
  async learn(
    hub: Hub,
    name: string,
    ask: (config: Config, name: string) => Promise<Finding>,
  ): Promise<Report> {
    // Takes up a fix made by hand, such as a `caFile`.
    await this.save(hub, () => []);
    const before = hub.config;
    const { learned, ...report } = await ask(before, name);
    if (!learned) return report;
    await this.save(hub, (config) => {
      // The entry may have been moved or removed while its server was answering.
      const same =
        namesIn(config).includes(name) &&
        serverOf(config, name).baseUrl === serverOf(before, name).baseUrl;
      return same ? setting(config, name, learned) : [];
    });
    return report;
  }
}
