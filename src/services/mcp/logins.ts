import * as z from 'zod';
import { requireDataFolder } from '../../platform/stored-folder.ts';
import { MIN_SECRET_LENGTH } from '../config/credentials.ts';
import type { Config } from '../config/index.ts';
import { readJsonFile } from '../config/json-file.ts';
import { storedKey } from '../config/key-storage.ts';
import { Locked } from '../config/keyring.ts';
import { updateUserFile } from '../storage/user-edits.ts';
import { userPath } from '../storage/user-files.ts';
import type { Login } from './oauth.ts';

const keysSchema = z.looseObject({
  mcp: z
    .record(z.string(), z.object({ origin: z.string(), login: z.string() }))
    .default({}),
});

/** The logins in `keys.json`. Each serves one name at one origin. */
export class Logins {
  private readonly path: string;

  constructor(private readonly config: Config) {
    this.path = userPath(config.folders.dataDir, 'logins');
  }

  async find(name: string, { origin }: URL): Promise<Login | undefined> {
    const stored = (await this.read()).mcp[name];
    if (stored?.origin !== origin) return undefined;
    try {
      return this.hide(JSON.parse(this.config.keyring.open(stored.login)));
    } catch (error) {
      throw new Error(
        error instanceof Locked
          ? 'Its login is sealed. Set MINICODE_PASSPHRASE to the passphrase.'
          : `Its login is damaged. Run: minicode mcp login ${name}`,
      );
    }
  }

  async save(name: string, { origin }: URL, login: Login): Promise<void> {
    const kept = storedKey(this.config, JSON.stringify(this.hide(login)));
    await this.write(name, { origin, login: kept });
  }

  /** Whether there was one. */
  async remove(name: string): Promise<boolean> {
    const known = Object.hasOwn((await this.read()).mcp, name);
    if (known) await this.write(name, undefined);
    return known;
  }

  private hide(login: Login): Login {
    const { token, tokens, client } = login;
    hideSecrets(this.config, [
      token,
      tokens?.access_token,
      tokens?.refresh_token,
      client?.client_secret,
    ]);
    return login;
  }

  private async read(): Promise<z.infer<typeof keysSchema>> {
    return (await Bun.file(this.path).exists())
      ? readJsonFile(this.path, keysSchema)
      : { mcp: {} };
  }

  private write(name: string, entry: object | undefined): Promise<void> {
    requireDataFolder(this.config.folders);
    return updateUserFile(this.path, async () => {
      const keys = await this.read();
      const next = { ...keys, mcp: { ...keys.mcp, [name]: entry } };
      return `${JSON.stringify(next, null, 2)}\n`;
    });
  }
}

export function hideSecrets(
  { keyring }: Config,
  values: (string | undefined)[],
): void {
  for (const value of values) {
    if (
      value &&
      value.length >= MIN_SECRET_LENGTH &&
      !keyring.secrets.includes(value)
    )
      keyring.secrets.push(value);
  }
}
