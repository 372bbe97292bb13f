import type { Command } from 'commander';
import { UsageError } from '../../../platform/errors.ts';
import { writeErr, writeOut } from '../../../platform/stdio.ts';
import { type Config, loadConfig } from '../../../services/config/index.ts';
import { mayTravel, storedKey } from '../../../services/config/key-storage.ts';
import { keysIn, sealKeysIn } from '../../../services/config/written-keys.ts';
import { addServer, removeServer } from '../../../services/mcp/edit.ts';
import { checkServer, readEntries } from '../../../services/mcp/entries.ts';
import { Logins } from '../../../services/mcp/logins.ts';
import {
  describeServers,
  untrustedNotes,
} from '../../../services/mcp/report.ts';
import { McpServer } from '../../../services/mcp/server.ts';
import type { McpServerConfig } from '../../../services/mcp/server-config.ts';
import { shownPath } from '../../../services/storage/vaults.ts';
import { askPassphrase, login, logout } from '../mcp-login.ts';
import { collect } from '../options.ts';
import { printStoredJson } from '../stored-json.ts';

interface AddFlags {
  project?: boolean;
  url?: string;
  transport?: string;
  header?: string[];
  env?: string[];
  protocol?: string;
  timeout?: string;
}

export function define(command: Command): void {
  command
    .command('list', { isDefault: true })
    .description('connect to each server, and say how it went')
    .option('--json', 'print JSON')
    .action(list);
  command
    .command('add <name> [command...]')
    .description('add a server: a command after --, or an address')
    .option('--project', "write to the project's .mcp.json")
    .option('--url <url>', 'the address of a remote server')
    .option('--transport <type>', 'stdio, http or sse')
    .option('--header <header>', '"Name: value"; may repeat', collect)
    .option('--env <variable>', 'NAME=value; may repeat', collect)
    .option('--protocol <framing>', 'newline or content-length')
    .option('--timeout <ms>', 'the limit for connecting, and for each request')
    .action(add);
  command
    .command('remove <name>')
    .description('remove a server and its login')
    .option('--project', "only from the project's files")
    .action(remove);
  command
    .command('login <name>')
    .description('log in to a remote server, by OAuth or with a token')
    .option('--token <token>', 'a bearer token; - reads it from stdin')
    .action(login);
  command
    .command('logout <name>')
    .description("forget a server's login")
    .action(logout);
}

async function list({ json }: { json?: boolean }): Promise<void> {
  const config = await loadConfig();
  const { entries, problems } = await readEntries(config);
  const services = {
    config,
    logins: new Logins(config),
  };
  const servers = entries.map((entry) => new McpServer(entry, services));
  for (const server of servers) server.start(process.cwd());
  await Promise.all(servers.map(({ settled }) => settled));
  await Promise.all(servers.map((server) => server.close()));
  for (const problem of [...problems, ...untrustedNotes(config)])
    writeErr(problem);
  if (!json) return writeOut(describeServers(servers).join('\n'));
  printStoredJson(
    servers.map(({ name, status, problem, entry, offer }) => ({
      name,
      status,
      problem,
      target: entry.target,
      source: entry.place.path,
      tools: offer.tools.map((tool) => tool.name),
      prompts: offer.prompts.map((prompt) => prompt.name),
    })),
  );
}

async function add(
  name: string,
  words: string[],
  flags: AddFlags,
): Promise<void> {
  if (!/^[\p{L}\p{N}][\p{L}\p{N}_.-]*$/u.test(name))
    throw new UsageError('A name has letters, digits, "-", "_" and "." only.');
  const isAddress =
    !flags.url && words.length === 1 && /^https?:\/\//i.test(words[0] ?? '');
  const url = isAddress ? words[0] : flags.url;
  const [command, ...args] = isAddress ? [] : words;
  if (url && !/^(https?:\/\/|\$)/i.test(url))
    throw new UsageError('--url must start with http:// or https://.');
  if (url ? flags.env : flags.header)
    throw new UsageError(
      '--header goes with an address, and --env with a command.',
    );
  const server = checkServer({
    type: flags.transport ?? (url && 'http'),
    command,
    args: command && args,
    url,
    env: pairs(flags.env, /^([^=]+)=(.*)$/s, '--env NAME=value'),
    headers: pairs(
      flags.header,
      /^([\w-]+)\s*[:=]\s*(.*)$/,
      '--header "Name: value"',
    ),
    protocol: flags.protocol,
    timeout: flags.timeout,
  });
  const config = await loadConfig();
  const travels = !flags.project && mayTravel(config);
  const stored = travels ? await sealed(server, config) : server;
  const path = await addServer(config, name, stored, Boolean(flags.project));
  writeOut(`Added "${name}" to ${shownPath(path)}.`);
  if (flags.project)
    for (const note of untrustedNotes(await loadConfig())) writeOut(note);
}

async function sealed(
  server: McpServerConfig,
  config: Config,
): Promise<McpServerConfig> {
  const json = JSON.stringify(server);
  const plain = keysIn(json).find(({ sealed }) => !sealed);
  if (!plain) return server;
  const name = plain.path.findLast((part) => typeof part === 'string');
  await askPassphrase(
    config,
    `This folder may travel, so the key in ${name} is sealed. Set MINICODE_PASSPHRASE, add it at a terminal, or give '\${A_VARIABLE}' as its value.`,
  );
  const { passphrase } = config.keyring;
  return JSON.parse(
    sealKeysIn(json, (key) => storedKey(config, key, passphrase)),
  );
}

function pairs(
  given: string[] | undefined,
  form: RegExp,
  usage: string,
): object | undefined {
  const entries = given?.map((text) => {
    const [, name, value] = form.exec(text) ?? [];
    if (!name) throw new UsageError(`Write it as ${usage}.`);
    return [name, value];
  });
  return entries && Object.fromEntries(entries);
}

async function remove(
  name: string,
  { project = false }: { project?: boolean },
): Promise<void> {
  const config = await loadConfig();
  const paths = await removeServer(config, name, project);
  const { entries } = await readEntries(await loadConfig());
  if (!entries.some((entry) => entry.name === name))
    await new Logins(config).remove(name);
  writeOut(`Removed "${name}" from ${paths.map(shownPath).join(' and ')}.`);
}
