import { existsSync } from 'node:fs';
import { relative, sep } from 'node:path';
import { realPath, withSlashes } from '../../platform/paths.ts';
import { vaultFolder } from './layout.ts';
import type { Vault } from './vault/vault.ts';

/** A part of a vault did not open, which has been reported already. */
export class DamagedError extends Error {}

/** By data folder. Each is opened once in a process, and stays open. */
const opened = new Map<string, Vault>();

/** The data folders that were no vault when this process began to use them. */
const inClearAtStart = new Set<string>();

export function noteClearFolder(dataDir: string): void {
  inClearAtStart.add(dataDir).add(realPath(dataDir));
}

/** Throws if another process has sealed the data folder that holds `path`. */
export function requireStillClear(path: string): void {
  for (const dataDir of inClearAtStart) {
    if (
      `${path}${sep}`.startsWith(dataDir + sep) &&
      existsSync(vaultFolder(dataDir))
    )
      throw new Error(
        `${dataDir} has been sealed meanwhile, so start minicode again`,
      );
  }
}

export function openedVault(dataDir: string): Vault | undefined {
  return opened.get(dataDir);
}

export function rememberVault(vault: Vault): Vault {
  opened.set(vault.dataDir, vault);
  return vault;
}

/** The vault that a stored path belongs to, if any. */
export function vaultOf(path: string): Vault | undefined {
  for (const vault of opened.values())
    if (path === vault.root || path.startsWith(vault.root + sep)) return vault;
  return undefined;
}

/** Where the data folder really is, also if a vault's stand-in is given. */
export function realDataDir(dataDir: string): string {
  return vaultOf(dataDir)?.dataDir ?? dataDir;
}

/**
 * Call it before anything but the storage service opens a stored file or
 * folder. In a vault, it brings the clear copy at `path` up to date.
 */
export function inClear(path: string): string {
  vaultOf(path)?.copies.sync(path);
  return path;
}

/** Seals what was edited among a vault's clear copies, and copies out its settings. */
export function syncClearCopies(dataDir: string): void {
  const copies = vaultOf(dataDir)?.copies;
  copies?.prepare();
  copies?.syncAll();
}

/** For people: a path in a vault is named as `minicode vault export` takes it. */
export function shownPath(path: string): string {
  const vault = vaultOf(path);
  return vault ? `vault:${withSlashes(relative(vault.root, path))}` : path;
}

/** The same for each such path in a message, since a clear copy is gone once it is read. */
export function withShownPaths(text: string): string {
  return opened
    .values()
    .reduce((shown, { root }) => shown.replaceAll(root + sep, 'vault:'), text);
}
