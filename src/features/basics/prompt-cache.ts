import type { Session } from '../../agent/session.ts';
import { trimStates } from '../../services/llm/local/state-files.ts';
import type { StateFolders } from '../../services/llm/provider.ts';
import { listStored } from '../../services/storage/blobs.ts';
import { dataPath, projectPath } from '../../services/storage/layout.ts';

const MAX_SHARED_BYTES = 2 ** 30;
/** For the projects and sessions of the whole data folder together. */
const MAX_PRIVATE_BYTES = 2 * 2 ** 30;
/** No session has this id. */
const OPENING = '_opening';

/** Where the green folder's model stores what it computes for this session. */
export function stateFolders(session: Session, dataDir: string): StateFolders {
  const { projectDir } = session.setup;
  return {
    shared: dataPath(dataDir, 'modelState'),
    project: projectPath(projectDir, 'modelState', OPENING),
    // A sub-agent's conversation is not stored.
    session: session.parent
      ? undefined
      : projectPath(projectDir, 'modelState', session.id),
  };
}

/** Stores the session's state for a later resume, and keeps all states within bounds. */
export async function releaseState(
  session: Session,
  dataDir: string,
  isStored: boolean,
): Promise<void> {
  const folders = stateFolders(session, dataDir);
  const mayStore = isStored && folders.session && !holdsKey(session);
  await session.model.local?.release(
    session.id,
    mayStore ? folders.session : undefined,
  );
  if (session.parent) return;
  trimStates([folders.shared], MAX_SHARED_BYTES);
  const all = listStored(dataPath(dataDir, 'projects')).flatMap((name) => {
    const project = dataPath(dataDir, 'projects', name);
    return listStored(projectPath(project, 'modelState')).map((id) =>
      projectPath(project, 'modelState', id),
    );
  });
  trimStates(all, MAX_PRIVATE_BYTES);
}

/** A key is left out of a stored session, but cannot be left out of a state. */
function holdsKey({ log, setup }: Session): boolean {
  return !Bun.deepEquals(setup.redact(log.messages), log.messages);
}
