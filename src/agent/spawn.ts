import { join } from 'node:path';
import type { Model } from '../services/llm/model.ts';
import { SessionLog } from '../services/store/log.ts';
import type { Session, SessionSetup } from './session.ts';
import type { Tool } from './tool.ts';

const DEFAULT_MAX_REPLIES = 100;

export interface SpawnOptions {
  /** The user sees it on the child's approvals and warnings. */
  name: string;
  /** The opening of its system prompt; by default the parent's. */
  identity?: string;
  /** Picks from the parent's tools. Those that spawn are always left out. */
  keepTool?(name: string): boolean;
  /** Tools that only this child has. */
  addTools?: readonly Tool[];
  /** Holds it to plan mode, whatever the parent's. */
  readOnly?: boolean;
  /** Another checkout of the project for it to work in: see isolation.ts. */
  cwd?: string;
  model?: Model;
  maxReplies?: number;
}

/** A child has a fresh context that is not stored, and at most its parent's rights. */
export function childSetup(
  parent: Session,
  options: SpawnOptions,
): SessionSetup {
  const { setup } = parent;
  const limit = setup.maxReplies ?? DEFAULT_MAX_REPLIES;
  const id = `${parent.id}-${Bun.randomUUIDv7().slice(-6)}`;
  const { cwd } = options;
  const elsewhere = cwd && { cwd, outputDir: join(parent.outputDir, id) };
  return {
    ...setup,
    ...elsewhere,
    parent,
    name: options.name,
    id,
    log: new SessionLog(),
    model: options.model ?? parent.model,
    identity: options.identity ?? setup.identity,
    tools: parent.tools.derive(
      (tool) => !tool.spawns && (options.keepTool?.(tool.name) ?? true),
      options.addTools,
    ),
    permissions: parent.permissions.derive(
      options.readOnly,
      elsewhere || undefined,
    ),
    maxReplies: Math.min(limit, options.maxReplies ?? limit),
    atTerminal: false,
  };
}

/** A child for one piece of work. `signal` stops it alone, as a time-out does. */
export async function withChild<T>(
  parent: Session,
  options: SpawnOptions,
  signal: AbortSignal,
  work: (child: Session) => Promise<T>,
): Promise<T> {
  signal.throwIfAborted();
  const child = parent.spawn(options);
  const stop = (): void => child.interrupt();
  signal.addEventListener('abort', stop);
  try {
    return await work(child);
  } finally {
    signal.removeEventListener('abort', stop);
    await child.close();
  }
}
