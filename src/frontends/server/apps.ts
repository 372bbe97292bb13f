import type { Extension } from '../../agent/extension.ts';
import { App } from '../../app/app.ts';
import type { Config } from '../../services/config/index.ts';

/** An App serves one project's configuration, so each folder has its own. */
export class Apps {
  /** That of the server's own folder. */
  main: App;
  private readonly others = new Map<string, App>();
  /** Every app that is not closed, with the count of those who use it. */
  private readonly users = new Map<App, number>();

  constructor(
    config: Config,
    private readonly cwd: string,
    private readonly load: (cwd: string) => Promise<Config>,
    private readonly more: readonly Extension[],
  ) {
    this.main = new App(config, more);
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

  /** Open sessions keep the configuration that they began with. */
  async reload(): Promise<void> {
    this.main = this.create(await this.load(this.cwd));
    this.others.clear();
    await this.closeUnused();
  }

  async close(): Promise<void> {
    const apps = [...this.users.keys()];
    this.users.clear();
    await Promise.all(apps.map((app) => app.close()));
  }

  /** Another caller may have made it while `config` was loading. */
  private other(cwd: string, config: Config): App {
    const app = this.others.get(cwd) ?? this.create(config);
    this.others.set(cwd, app);
    return app;
  }

  private create(config: Config): App {
    const app = new App(config, this.more, this.main);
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
