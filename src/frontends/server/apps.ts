import { App } from '../../app/app.ts';
import { isFolder } from '../../platform/find-file.ts';
import type { Config } from '../../services/config/index.ts';

/** An App serves one project's configuration, so each folder has its own. */
export class Apps {
  /** That of the server's own folder. */
  main: App;
  private readonly others = new Map<string, App>();
  /** Every app that is not closed, with the count of those who use it. */
  private readonly users = new Map<App, number>();
  private readonly folders = new WeakMap<App, string>();

  constructor(
    config: Config,
    private readonly cwd: string,
    private readonly load: (cwd: string) => Promise<Config>,
  ) {
    this.main = new App(config);
    this.folders.set(this.main, cwd);
    this.users.set(this.main, 0);
  }

  /** The app stays open until it is given to `release`. */
  async acquire(cwd: string): Promise<App> {
    const known = cwd === this.cwd ? this.main : this.others.get(cwd);
    const app = known ?? this.other(cwd, await this.load(cwd));
    this.retain(app);
    return app;
  }

  retain(app: App): void {
    this.users.set(app, (this.users.get(app) ?? 0) + 1);
  }

  async release(app: App): Promise<void> {
    const users = this.users.get(app);
    if (users) this.users.set(app, users - 1);
    await this.closeUnused();
  }

  /**
   * Takes up the settings as they are on disk now. Open sessions get the new
   * providers and keys, and new ones a new app. False if nothing had changed.
   */
  async reload(force = false): Promise<boolean> {
    const config = await this.load(this.cwd);
    if (!force && Bun.deepEquals(config.layers, this.main.config.layers))
      return false;
    for (const app of [...this.users.keys()]) {
      const cwd = this.folders.get(app) ?? this.cwd;
      const isOther = cwd !== this.cwd && isFolder(cwd);
      // A project whose own settings are broken must still lose a removed key.
      app.reconfigure(
        isOther ? await this.load(cwd).catch(() => config) : config,
      );
    }
    this.main = this.create(config, this.cwd);
    this.others.clear();
    await this.closeUnused();
    return true;
  }

  async close(): Promise<void> {
    const apps = [...this.users.keys()];
    this.users.clear();
    await Promise.all(apps.map((app) => app.close()));
  }

  /** Another caller may have made it while `config` was loading. */
  private other(cwd: string, config: Config): App {
    const app = this.others.get(cwd) ?? this.create(config, cwd);
    this.others.set(cwd, app);
    return app;
  }

  private create(config: Config, cwd: string): App {
    const app = new App(config, [], this.main);
    this.folders.set(app, cwd);
    this.users.set(app, 0);
    return app;
  }

  private async closeUnused(): Promise<void> {
    for (const [app, users] of this.users) {
      if (users > 0 || app === this.main) continue;
      this.users.delete(app);
      for (const [cwd, other] of this.others)
        if (other === app) this.others.delete(cwd);
      await app.close();
    }
  }
}
