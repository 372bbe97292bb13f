import type { Extension } from '../agent/extension.ts';
import { messageOf } from '../platform/errors.ts';
import { syncClearCopies } from '../services/storage/vaults.ts';
import type { App } from './app.ts';

/** Deletes what is past its time, and seals what a turn edited in a vault's clear copies. */
export function createStoredDataExtension(app: App): Extension {
  return {
    name: 'stored data',
    async onSessionStart(session) {
      const { config, host, stateDir } = app;
      const days = config.get((all) => all.keepSessionsDays);
      const { keepDays } = config.policy;
      if (!days && !keepDays) return;
      const { DAY_MS, keepOnly, pruneSessions } = await import(
        './retention.ts'
      );
      try {
        if (days)
          await pruneSessions(session.setup.projectDir, days * DAY_MS, host);
        if (keepDays) await keepOnly(keepDays, stateDir, host);
      } catch (error) {
        session.notify(
          'warning',
          `Old data could not be deleted: ${messageOf(error)}`,
        );
      }
    },
    onTurnEnd: () => syncClearCopies(app.stateDir),
  };
}
