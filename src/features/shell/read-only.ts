import { perSession } from '../../agent/extension.ts';
import type { Session } from '../../agent/session.ts';
import type {
  ReadOnlyContainer,
  Sandbox,
  StartProcess,
} from '../../platform/sandbox/index.ts';
import { valuesOf } from '../../platform/sandbox/openings.ts';

export const READ_ONLY_NOTE =
  'In plan mode, commands can write only to temp folders, and have no network.';

/** Plan mode's sandboxes, in which the project cannot be changed. */
export class ReadOnlySandboxes {
  /** A session's, by what they can read. That is fixed when one starts. */
  readonly #openOf = perSession(
    () => new Map<string, Promise<ReadOnlyContainer>>(),
  );

  constructor(private readonly sandbox: Sandbox) {}

  async enter(session: Session): Promise<StartProcess> {
    const { places, granted } = session.permissions;
    const { added, readable } = places;
    const paths = [
      ...added,
      ...readable,
      ...valuesOf(granted.openings, 'read'),
    ];
    const open = this.#openOf(session);
    const key = paths.join('\0');
    const container = await open
      .getOrInsertComputed(key, () =>
        this.sandbox.openReadOnly(places.cwd, paths),
      )
      .catch((error) => {
        open.delete(key);
        throw error;
      });
    return (launch, onOutput) => container.start(launch, onOutput);
  }

  async close(session: Session): Promise<void> {
    const open = this.#openOf(session);
    for (const opening of open.values())
      await opening.then(
        (container) => container.close(),
        () => {},
      );
    open.clear();
  }
}
