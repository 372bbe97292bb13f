import type { Session } from '../../agent/session.ts';
import type {
  ReadOnlyContainer,
  Sandbox,
  StartProcess,
} from '../../platform/sandbox/index.ts';

export const READ_ONLY_NOTE =
  'In plan mode, commands can write only to temp folders, and have no network.';

/** Plan mode's sandboxes, in which the project cannot be changed. Each session has one. */
export class ReadOnlySandboxes {
  readonly #open = new Map<Session, Promise<ReadOnlyContainer>>();

  constructor(private readonly sandbox: Sandbox) {}

  async enter(session: Session): Promise<StartProcess> {
    const { cwd, added, readable } = session.permissions.places;
    const opening =
      this.#open.get(session) ??
      this.sandbox.openReadOnly(cwd, [...added, ...readable]);
    this.#open.set(session, opening);
    const container = await opening.catch((error) => {
      this.#open.delete(session);
      throw error;
    });
    return (launch, onOutput) => container.start(launch, onOutput);
  }

  async close(session: Session): Promise<void> {
    const container = await this.#open.get(session)?.catch(() => undefined);
    this.#open.delete(session);
    await container?.close();
  }
}
