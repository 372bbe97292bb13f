import { statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { realPath } from '../paths.ts';

/** What a command may do with a path and all below it, unless a deeper rule says otherwise. */
export interface PathRule {
  path: string;
  /** `scratch` is a private folder in its place. `link` restores a hidden symlink. */
  access: 'read' | 'write' | 'hidden' | 'scratch' | 'link';
  /** The private folder, or where the link leads. */
  source?: string;
  isFile?: boolean;
}

/** What a backend enforces. All paths are real, and what no rule covers is read-only. */
export interface Plan {
  /** Outer paths come first. */
  rules: PathRule[];
  /** The socket by which the helper reaches minicode, if there is a network. */
  bridge?: string;
  proxyPort?: number;
  /** Under Seatbelt, lets commands run servers and reach each port of localhost but these. */
  loopback?: {
    closed: readonly number[];
    /** minicode's own, which no command may listen on either. */
    reserved: readonly number[];
    /** A free port that is closed so that the helper can try it. */
    canary: number;
  };
}

/** The paths that a plan is made of. All exist, and all but `readable` are real. */
export interface WantedPaths {
  /** Hidden, but for what is wanted in them. */
  closed: string[];
  /** Each shared temp folder, with the private one that replaces it. */
  scratch: [path: string, source: string][];
  readable: string[];
  credentials: string[];
  /** Opened by the user, which lifts the hiding of a credential. */
  opened: string[];
  writable: string[];
  /** Read-only, inside what is writable. */
  locked: string[];
  secrets: string[];
}

/** The rule that decides about `path`. */
export function ruleAt(
  rules: readonly PathRule[],
  path: string,
): PathRule | undefined {
  return rules.findLast((rule) => isWithin(rule.path, path));
}

/** Whether a command finds nothing of the real file at `path`. */
export function isCovered(rules: readonly PathRule[], path: string): boolean {
  const access = ruleAt(rules, path)?.access;
  return access === 'hidden' || access === 'scratch';
}

export function pathsWith(
  { rules }: Plan,
  ...accesses: PathRule['access'][]
): string[] {
  return rules.flatMap(({ path, access }) =>
    accesses.includes(access) ? path : [],
  );
}

/** As `isInside`, for real POSIX paths. A plan makes thousands of these checks. */
export function isWithin(folder: string, path: string): boolean {
  return (
    path.startsWith(folder) &&
    (path.length === folder.length ||
      path[folder.length] === '/' ||
      folder === '/')
  );
}

/** Of two wishes for one path, the later in `Wishes` wins. */
export function makeRules(
  paths: WantedPaths,
  home: string | undefined,
): PathRule[] {
  const wanted = new Map<string, PathRule & { onlyUncovers?: boolean }>();
  const want = (
    paths: string[],
    access: PathRule['access'],
    onlyUncovers = false,
  ): void => {
    for (const path of paths) wanted.set(path, { path, access, onlyUncovers });
  };
  const readable = paths.readable.map((given) => ({
    given,
    real: realPath(given),
  }));
  want(
    readable.map(({ real }) => real),
    'read',
    true,
  );
  // A variable that names the home folder or `/tmp` itself must not open it.
  want(paths.closed, 'hidden');
  for (const [path, source] of paths.scratch)
    wanted.set(path, { path, access: 'scratch', source });
  want(paths.credentials, 'hidden');
  want(paths.opened, 'read', true);
  want(paths.writable, 'write');
  want(paths.locked, 'read');
  want(paths.secrets, 'hidden');
  const realHome = home && realPath(home);
  for (const { given, real } of readable) {
    const path =
      home && realHome && isWithin(home, given)
        ? join(realHome, relative(home, given))
        : join(given, '.');
    if (path !== real && !wanted.has(path))
      wanted.set(path, {
        path,
        access: 'link',
        source: real,
        onlyUncovers: true,
      });
  }

  const rules: PathRule[] = [];
  const ordered = [...wanted.values()].sort(
    (a, b) => a.path.length - b.path.length,
  );
  for (const { onlyUncovers, ...rule } of ordered) {
    const outer = ruleAt(rules, rule.path)?.access ?? 'read';
    if (onlyUncovers && !isCovered(rules, rule.path)) continue;
    // A writable folder inside another stays a mount, so that it cannot be moved away.
    if (outer === rule.access && outer !== 'write') continue;
    const stats = statSync(rule.path, { throwIfNoEntry: false });
    if (stats)
      rules.push({ ...rule, ...(!stats.isDirectory() && { isFile: true }) });
  }
  return rules;
}
