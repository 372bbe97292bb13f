import { openPage } from '../../platform/browser.ts';
import { UsageError } from '../../platform/errors.ts';
import { requireWritable } from '../../platform/folders.ts';
import { writeOut } from '../../platform/stdio.ts';
import { type Config, loadConfig } from '../../services/config/index.ts';
import { mayTravel } from '../../services/config/key-storage.ts';
import { readEntries, unsealed } from '../../services/mcp/entries.ts';
import { Logins } from '../../services/mcp/logins.ts';
import { httpForMcp } from '../../services/mcp/server.ts';
import { addressOf } from '../../services/mcp/server-config.ts';

export async function login(
  name: string,
  flags: { token?: string },
): Promise<void> {
  const config = await loadConfig();
  const { entries } = await readEntries(config);
  const entry = entries.find((one) => one.name === name);
  if (!entry?.config.url)
    throw new UsageError(
      `There is no remote MCP server "${name}". See: minicode mcp list`,
    );
  requireWritable(config.folders);
  const token = (flags.token === '-' ? await Bun.stdin.text() : flags.token)
    ?.trim()
    .replace(/^Bearer\s+/i, '');
  if (token !== undefined && !/^[!-~]+$/.test(token))
    throw new UsageError('A token is one word of ASCII characters.');
  const logins = new Logins(config);
  if (mayTravel(config))
    await askPassphrase(
      config,
      'This folder may travel, so a login is sealed. Set MINICODE_PASSPHRASE, or log in at a terminal.',
    );
  const server = unsealed(entry, config);
  const { signIn } = await import('../../services/mcp/sign-in.ts');
  const http = httpForMcp(config);
  const granted = token
    ? { token }
    : await signIn(
        server,
        http,
        (page) => showPage(page, config),
        // A damaged login is what a new one replaces.
        await logins.find(name, addressOf(server)).catch(() => undefined),
      );
  await logins.save(name, addressOf(server), granted);
  writeOut(`Saved the login for "${name}".`);
}

export async function askPassphrase(
  config: Config,
  withoutTerminal: string,
): Promise<void> {
  if (config.keyring.passphrase) return;
  if (!process.stdin.isTTY) throw new UsageError(withoutTerminal);
  const { sealAtTerminal } = await import('../setup/seal.ts');
  if (!(await sealAtTerminal(config)))
    throw new UsageError('Nothing was saved.');
}

function showPage({ href }: URL, config: Config): void {
  writeOut(`Open this page to log in:\n${href}`);
  if (process.stdout.isTTY)
    openPage(href, { env: config.commandEnv(), cwd: process.cwd() });
}

export async function logout(name: string): Promise<void> {
  const known = await new Logins(await loadConfig()).remove(name);
  writeOut(
    known ? `Forgot the login for "${name}".` : `"${name}" has no login.`,
  );
}
