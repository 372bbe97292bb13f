/** What a run stores of its permissions, so that a resume has the same. */
import type { Session } from '../../agent/session.ts';
import type { Opening } from '../../protocol/access.ts';
import { IDENTITY, type SessionIdentity } from '../../protocol/identity.ts';
import type { Config } from '../../services/config/index.ts';
import {
  configuredOpenings,
  missingFolders,
} from '../../services/config/openings.ts';

export interface RunRights {
  /** Of its session, with the limits that flags set. */
  identity?: SessionIdentity;
  /** The rules of `--allow`. Those in files are read anew. */
  allow?: string[];
  /** What `--allow-host` and the like opened for the sandbox. */
  openings?: Opening[];
}

/** The session's rights, and what flags granted the run `before`. */
export function rightsOf(
  session: Session,
  config: Config,
  before: RunRights = {},
): RunRights {
  const flags = config.layers.filter(({ kind }) => kind === 'flags');
  const { allow = [], deny = [] } = flags[0]?.settings.permissions ?? {};
  const own = session.log.state<SessionIdentity>(IDENTITY);
  const openings = configuredOpenings(config, session.cwd, flags);
  return {
    identity: {
      ...own,
      mode: session.permissions.mode,
      deny: joined(own?.deny, deny),
      // Steps that need no model can be resumed without one.
      server: own?.server ?? before.identity?.server,
    },
    allow: joined(before.allow, allow),
    openings: joined(before.openings, openings),
  };
}

/** Gives a resuming session what flags granted the run. Its limits came with its identity. */
export function grant(
  { permissions }: Session,
  { allow = [], openings = [] }: RunRights,
): void {
  permissions.book.add('allow', allow);
  const missing = missingFolders(openings);
  for (const opening of openings)
    if (!missing.includes(opening.value)) permissions.open(opening);
}

const FLAGS: Record<Opening['type'], string> = {
  host: '--allow-host',
  port: '--allow-port',
  read: '--allow-read',
  write: '--allow-write',
  project: '--add-dir',
};

/** The stored rules and openings, each as the flag that gave it. */
export function flagsOf({ identity, allow, openings }: RunRights): string[] {
  return [
    ...(allow ?? []).map((rule) => `--allow ${rule}`),
    ...(openings ?? []).map(({ type, value }) => `${FLAGS[type]} ${value}`),
    ...(identity?.deny ?? []).map((rule) => `--deny ${rule}`),
  ];
}

function joined<T>(earlier: readonly T[] = [], more: readonly T[]): T[] {
  const all = [...earlier, ...more];
  return [...new Map(all.map((one) => [JSON.stringify(one), one])).values()];
}
