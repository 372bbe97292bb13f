import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { clockStep } from '../../src/features/checkpoints/state.ts';
import { until } from './minicode.ts';
import { tempDir } from './temp.ts';

/** Waits until a new file's date is clearly later than `time`. File dates are coarse. */
export function fileClockPast(time = Date.now()) {
  const probe = join(tempDir(), 'probe');
  return until(() => {
    writeFileSync(probe, 'x');
    const stats = statSync(probe);
    return stats.ctimeMs > time + 1 + clockStep(stats);
  });
}
