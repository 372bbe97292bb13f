import type { Environment } from '../../../platform/host.ts';
import type { Settings } from '../../../services/config/schema.ts';
import type { DoctorCheck } from '../doctor.ts';

/** Long enough for a slow stick, with a virus scanner that reads each program first. */
export const WAIT_MS = 60_000;

/** Its detail is the self-test's own text. A check that fails throws instead. */
export type CheckOutcome = Omit<DoctorCheck, 'name'>;

/** Where the checks work, apart from all that is the user's. */
export interface Scratch {
  /** Makes the temp folder of that name, and returns its path. */
  folder(name: string): string;
  /** Its home folder is `folder('home')`. */
  env: Environment;
  settings: Settings;
}

export function ensure(holds: unknown, fault: string): asserts holds {
  if (!holds) throw new Error(fault);
}

/** Resolves to false if `holds` is still false after `ms`. */
export async function eventually(
  holds: () => boolean,
  ms = WAIT_MS,
): Promise<boolean> {
  const deadline = performance.now() + ms;
  while (!holds() && performance.now() < deadline) await Bun.sleep(20);
  return holds();
}
