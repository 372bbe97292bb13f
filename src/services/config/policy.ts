import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, UsageError } from '../../platform/errors.ts';
import { findFile } from '../../platform/find-file.ts';
import type { Folders } from '../../platform/folders.ts';
import { coversUrl } from '../../platform/sandbox/openings.ts';
import { MODES, type Mode } from '../permission/modes.ts';
import type { Limits } from './policy-schema.ts';
import { requireSignedSettings } from './signed-folder.ts';

/** No variable moves these, and only an administrator can write them. */
const MACHINE_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  linux: '/etc/minicode',
  darwin: '/Library/Application Support/minicode',
  win32: 'C:\\ProgramData\\minicode',
};

export interface PolicyFile extends Limits {
  path?: string;
}

/**
 * The limits of the green folder and of the machine, which no flag, variable or
 * setting can lift. What is allowed must be allowed by both.
 */
export class Policy {
  readonly modes: readonly Mode[];
  readonly deny: readonly string[];
  readonly requireSandbox: boolean;
  readonly requireVault: boolean;
  readonly keepDays: number | undefined;
  /** The files, for a message. */
  readonly path: string | undefined;

  private readonly files: readonly PolicyFile[];

  constructor(...files: PolicyFile[]) {
    this.files = files;
    this.modes = MODES.filter((mode) =>
      files.every(({ modes }) => modes?.includes(mode) ?? true),
    );
    this.requireSandbox = files.some((file) => file.requireSandbox);
    this.deny = [
      ...files.flatMap(({ deny }) => deny ?? []),
      ...(this.limitsCode ? ['CreateTool'] : []),
    ];
    this.requireVault = files.some((file) => file.requireVault);
    const days = files.flatMap(({ keepDays }) => keepDays ?? []);
    this.keepDays = days.length > 0 ? Math.min(...days) : undefined;
    this.path = files.map(({ path }) => path).join(' and ') || undefined;
    if (this.modes.length === 0)
      throw new UsageError(
        `The policies in ${this.path} have no mode in common.`,
      );
  }

  /** Whether it sets a limit that code inside minicode, such as a plugin, could get round. */
  get limitsCode(): boolean {
    return (
      this.requireSandbox ||
      this.files.some(({ hosts, mcpServers }) => hosts || mcpServers)
    );
  }

  /** Whether `address` is one of the endpoints, or lies below one. */
  allows(address: string | URL): boolean {
    return this.files.every(
      ({ endpoints }) =>
        endpoints?.some((one) => isBelow(one, address)) ?? true,
    );
  }

  /** Whether tools, commands and MCP clients may connect there. */
  allowsHost(address: string | URL): boolean {
    const url = URL.parse(String(address));
    return this.files.every(
      ({ hosts }) => !hosts || (url !== null && coversUrl(hosts, url)),
    );
  }

  checkHost(address: string | URL): void {
    if (this.allowsHost(address)) return;
    throw new UsageError(
      `The policy in ${this.path} does not allow the host ${URL.parse(String(address))?.host}.`,
    );
  }

  /** `line` is a local server's command with its arguments. Without a `name`, only that or the address counts. */
  allowsMcpServer(
    name: string | undefined,
    { url, line }: { url?: string; line?: string },
  ): boolean {
    const matches = (entry: string): boolean => {
      if (/^https?:\/\//i.test(entry))
        return url !== undefined && isBelow(entry, url);
      return entry === name || (url === undefined && entry === line);
    };
    return this.files.every(
      ({ mcpServers }) => mcpServers?.some(matches) ?? true,
    );
  }

  /** Whether a server's own routes, such as Ollama's `/api`, lie outside the endpoints. */
  confines(baseUrl: string): boolean {
    const url = new URL(baseUrl);
    url.pathname = url.pathname.replace(/(\/v1)?\/*$/, '/api');
    return !this.allows(url);
  }

  checkEndpoint(baseUrl: string): void {
    if (this.allows(baseUrl)) return;
    const { origin, pathname } = new URL(baseUrl);
    const listed = this.files.flatMap(({ endpoints }) => endpoints ?? []);
    const allowed =
      [...new Set(listed)].filter((one) => this.allows(one)).join(', ') ||
      'none';
    throw new UsageError(
      `The policy in ${this.path} does not allow ${origin}${pathname}. It allows: ${allowed}.`,
    );
  }

  checkMode(mode: Mode): void {
    if (this.modes.includes(mode)) return;
    throw new UsageError(
      `The policy in ${this.path} does not allow the mode "${mode}". It allows: ${this.modes.join(', ')}.`,
    );
  }

  /** `usual`, or else the most cautious mode that can do any work. */
  defaultMode(usual: Mode): Mode {
    return [usual, ...MODES].find((mode) => this.modes.includes(mode)) ?? usual;
  }
}

function isBelow(endpoint: string, address: string | URL): boolean {
  const folder = (url: URL | null): string | undefined =>
    url ? url.origin + url.pathname.replace(/\/*$/, '/') : undefined;
  const [outer, inner] = [endpoint, String(address)].map((one) =>
    folder(URL.parse(one)),
  );
  return outer !== undefined && inner?.startsWith(outer) === true;
}

/** A policy that cannot be read, or has been emptied, stops the program. */
export async function loadPolicy(folders: Folders): Promise<Policy> {
  if (folders.green) await requireSignedSettings(folders.installDir);
  const paths = [greenPolicy(folders), machinePolicy()].filter(
    (path) => path !== undefined,
  );
  return new Policy(...(await Promise.all(paths.map(readPolicy))));
}

function greenPolicy({ installDir, green }: Folders): string | undefined {
  if (!green) return undefined;
  const path = findFile(installDir, 'policy.json');
  if (path) return path;
  const manifest = readFileSync(join(installDir, 'manifest.json'), 'utf8');
  if (!manifest.includes('"policy.json"')) return undefined;
  throw new UsageError(
    `This folder was packed with a policy.json, which is missing from ${installDir}.`,
  );
}

function machinePolicy(): string | undefined {
  const folder = MACHINE_FOLDERS[process.platform];
  if (!folder || !existsSync(folder)) return undefined;
  const path = join(folder, 'policy.json');
  try {
    lstatSync(path);
    return path;
  } catch (error) {
    // A folder that is closed to this user must not pass for an empty one.
    return codeOf(error) === 'ENOENT' ? findFile(folder, 'policy.json') : path;
  }
}

async function readPolicy(path: string): Promise<PolicyFile> {
  const { parseJson, readSettingsText } = await import('./json-file.ts');
  const { policySchema } = await import('./policy-schema.ts');
  const text = await readSettingsText(path);
  if (!text.includes('{'))
    throw new UsageError(
      `The policy in ${path} is empty. Write {} for no limits.`,
    );
  return { ...parseJson(text, path, policySchema), path };
}
