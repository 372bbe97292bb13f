import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../../scripts/root.ts';
import { agent } from '../../support/agent.ts';
import { call } from '../../support/minicode.ts';

export const edit = (file_path, old_string, new_string) =>
  call('Edit', { file_path, old_string, new_string });

export const lsp = (operation, file_path, symbol, more) =>
  call('LSP', { operation, file_path, symbol, ...more });

/** Gives a project packages of this checkout: each by its name there, and its name here. */
export function install(cwd, packages) {
  for (const [name, source] of Object.entries(packages)) {
    mkdirSync(join(cwd, 'node_modules', name, '..'), { recursive: true });
    symlinkSync(
      join(ROOT, 'node_modules', source),
      join(cwd, 'node_modules', name),
    );
  }
}

/** A session whose model makes `steps`, and from then on says that it is done. */
export async function working({ steps, packages = {}, ...options }) {
  const run = await agent({
    script: async (request, index) => {
      const step = steps[index] ?? 'Done.';
      return typeof step === 'function' ? step(request) : step;
    },
    ...options,
  });
  install(run.cwd, packages);
  const messages = () =>
    run.session.log.messages.filter(({ role }) => role !== 'assistant');
  return Object.assign(run, {
    /** All that the model was told, notes included. */
    heard: () =>
      messages()
        .flatMap(({ parts }) => parts.map(({ text }) => text))
        .join('\n'),
    warnings: () =>
      run.events
        .filter(({ level }) => level === 'warning')
        .map(({ text }) => text),
  });
}
