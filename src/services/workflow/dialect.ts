import { type Shell, WINDOWS_POWERSHELL } from '../../platform/shell.ts';
import type { Dialect } from './quoting.ts';

/** Apart from `quoting.ts`, which runs in a browser too. */
export function dialectOf({ name, dialect }: Shell): Dialect {
  return name === WINDOWS_POWERSHELL ? 'powershell5' : dialect;
}
