/**
 * The wizard and the doctor.
 *
 * This file runs the wizard: servers.ts offers the servers, trial.ts proves one
 * and lets the user correct it, and the choice is saved once, at the end.
 * dialog.ts asks the questions; key.ts, seal.ts and unlock.ts deal with keys.
 *
 * doctor.ts runs the same proof with no terminal. sources.ts lists where each
 * setting comes from, and report.ts lays the result out.
 */

import { UsageError } from '../../platform/errors.ts';
import { whyUnwritable } from '../../platform/folders.ts';
import {
  changesFor,
  currentChoice,
  overriders,
  type ServerChoice,
} from '../../services/config/choice.ts';
import type { Config } from '../../services/config/index.ts';
import { needsKey } from '../../services/config/missing.ts';
import { saveSettings } from '../../services/config/save.ts';
import { chooseServer } from '../../services/config/server.ts';
import { sealStick } from '../../services/config/stick-keys.ts';
import { shownPath } from '../../services/storage/vaults.ts';
import { Cancelled, Prompter } from './dialog.ts';
import { askUsualCommands } from './sandbox.ts';
import { sealAtTerminal } from './seal.ts';
import { askServer } from './servers.ts';
import { Trial } from './trial.ts';
import { unlock } from './unlock.ts';

type SetupResult = 'saved' | 'demo' | 'cancelled';

/** Needs a terminal. Writes once, at the very end. */
export async function runWizard(config: Config): Promise<SetupResult> {
  const dialog = new Prompter(config.language());
  dialog.begin('minicode setup');
  try {
    if (!(await unlock(config))) throw new Cancelled();
    const choice = config.folders.writable
      ? await choose(config, dialog)
      : await offerDemo(config, dialog);
    if (choice === 'demo') {
      dialog.end('Nothing was saved.');
      return 'demo';
    }
    await save(config, dialog, choice);
    return 'saved';
  } catch (error) {
    if (!(error instanceof Cancelled)) throw error;
    dialog.end('Nothing was saved.');
    return 'cancelled';
  }
}

async function choose(
  config: Config,
  dialog: Prompter,
): Promise<ServerChoice | 'demo'> {
  let proven = await completeCurrent(config, dialog);
  while (!proven) {
    const choice = await askServer(config, dialog);
    if (choice === 'demo') return choice;
    const hasModel = choice.settings.model !== undefined;
    // The policy may forbid it, or its key may be sealed with another passphrase.
    proven = await new Trial(config, dialog, choice, hasModel)
      .run(false)
      .catch((error) => {
        if (!(error instanceof UsageError)) throw error;
        dialog.say('error', error.message);
        return undefined;
      });
  }
  return proven;
}

/** Where the server is settled but a model or key is not, asks only for that. */
async function completeCurrent(
  config: Config,
  dialog: Prompter,
): Promise<ServerChoice | undefined> {
  const current = currentChoice(config);
  if (!current) return undefined;
  const hasModel = Boolean(chooseServer(config.layers, config.env).model);
  if (hasModel && !needsKey(config)) return undefined;
  return new Trial(config, dialog, current, hasModel).run(hasModel);
}

async function offerDemo(config: Config, dialog: Prompter): Promise<'demo'> {
  dialog.say(
    'error',
    `${whyUnwritable(config.folders)}, so nothing can be saved.\nSet MINICODE_HOME to a writable folder, or set MINICODE_BASE_URL and MINICODE_MODEL.`,
  );
  const demo = await dialog.pick('What now?', [
    { value: false, label: 'Leave' },
    { value: true, label: 'The demo, which needs no model' },
  ]);
  if (!demo) throw new Cancelled();
  return 'demo';
}

async function save(
  config: Config,
  dialog: Prompter,
  choice: ServerChoice,
): Promise<void> {
  const path = await saveSettings(config.folders, [
    ...changesFor(config, choice),
    ...(await askUsualCommands(config, dialog)),
  ]);
  // An address can hold a key too.
  if ((await sealStick(config)).unsealed.length > 0)
    await sealAtTerminal(config);
  for (const source of overriders(config)) {
    dialog.say('warn', `${source} overrides what is saved here.`);
  }
  dialog.end(`Saved to ${shownPath(path)}`);
}
