import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../../platform/errors.ts';
import { findFile } from '../../platform/find-file.ts';
import type { Folders } from '../../platform/folders.ts';
import { MODES, type Mode } from '../permission/modes.ts';
import type { Limits } from './policy-schema.ts';

/** A team's limits, which no flag, variable or setting can lift. */
export class Policy {
  readonly modes: readonly Mode[];
  readonly deny: readonly string[];

  constructor(
    private readonly limits: Limits = {},
    readonly path?: string,
  ) {
    this.modes = limits.modes ?? MODES;
    this.deny = limits.deny ?? [];
  }

  /** Whether `address` is one of the endpoints, or lies below one. */
  allows(address: string | URL): boolean {
    const folder = ({ origin, pathname }: URL): string =>
      origin + pathname.replace(/\/*$/, '/');
    const wanted = folder(new URL(address));
    return (
      this.limits.endpoints?.some((one) =>
        wanted.startsWith(folder(new URL(one))),
      ) ?? true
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
    const allowed = this.limits.endpoints?.join(', ') || 'none';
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

/** A policy that cannot be read, or has been emptied, stops the program. */
export async function loadPolicy({
  installDir,
  green,
}: Folders): Promise<Policy> {
  if (!green) return new Policy();
  const path = findFile(installDir, 'policy.json');
  if (!path) {
    const manifest = readFileSync(join(installDir, 'manifest.json'), 'utf8');
    if (!manifest.includes('"policy.json"')) return new Policy();
    throw new UsageError(
      `This folder was packed with a policy.json, which is missing from ${installDir}.`,
    );
  }
  const { parseJson, readSettingsText } = await import('./json-file.ts');
  const { policySchema } = await import('./policy-schema.ts');
  const text = await readSettingsText(path);
  if (!text.includes('{'))
    throw new UsageError(
      `The policy in ${path} is empty. Write {} for no limits.`,
    );
  return new Policy(parseJson(text, path, policySchema), path);
}
