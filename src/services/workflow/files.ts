/**
 * `services/workflow/` reads and checks workflows; `features/workflow/` runs them.
 *
 * This file finds one, and document.ts parses its YAML. check.ts then holds it
 * to the schema (schema.ts) and has references.ts check its names. syntax.ts
 * parses `${{ }}`, expression.ts evaluates it, and quoting.ts keeps a value from
 * becoming part of a shell command.
 */

import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { embeddedSource } from '../../platform/embedded.ts';
import { messageOf, UsageError } from '../../platform/errors.ts';
import { listFolder } from '../../platform/find-file.ts';
import { readUserText } from '../../platform/user-text.ts';
import type { Config } from '../config/index.ts';
import { findUserFile } from '../storage/user-files.ts';
import { withShownPaths } from '../storage/vaults.ts';
import {
  checkWorkflow,
  type KnownTool,
  MAX_SIZE,
  nameOfFile,
  TOO_LARGE,
} from './check.ts';
import { printable } from './document.ts';
import type { Workflow } from './schema.ts';

export interface FoundWorkflow {
  /** The file's name, in lower case and without its extension. */
  name: string;
  description: string;
  path: string;
  origin: 'project' | 'user' | 'shipped';
}

type Setting = Pick<Config, 'folders' | 'project' | 'readsFiles'>;
type Folder = [FoundWorkflow['origin'], string | undefined];

export async function loadWorkflow(
  path: string,
  tools?: readonly KnownTool[],
): Promise<Workflow> {
  return parseWorkflow(await readWorkflowText(path), path, tools);
}

/** Throws a `UsageError` with a line for each problem. */
export function parseWorkflow(
  text: string,
  file: string,
  tools?: readonly KnownTool[],
): Workflow {
  const { workflow, problems } = checkWorkflow(text, file, tools);
  if (workflow) return workflow;
  const lines = problems.map(
    (p) => `${printable(file)}:${p.line}: ${p.message}`,
  );
  throw new UsageError(lines.join('\n'));
}

export async function readWorkflowText(path: string): Promise<string> {
  try {
    const stats = await stat(path);
    if (!stats.isFile()) throw new Error('it is not a file');
    if (stats.size > MAX_SIZE) throw new Error(TOO_LARGE);
    return await readUserText(path);
  } catch (error) {
    throw new UsageError(printable(`Cannot read ${path}: ${messageOf(error)}`));
  }
}

/** One for each name, sorted. A broken file is listed as such. */
export async function findWorkflows(config: Setting): Promise<FoundWorkflow[]> {
  const found = new Map<string, FoundWorkflow>();
  for (const [origin, folder] of foldersByPrecedence(config)) {
    if (!folder) continue;
    for (const file of listFolder(folder).sort()) {
      const name = printable(nameOfFile(file).toLowerCase());
      if (!/^[^.].*\.ya?ml$/i.test(file) || found.has(name)) continue;
      const path = join(folder, file);
      found.set(name, {
        name,
        description: await describe(path),
        path,
        origin,
      });
    }
  }
  return [...found.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}

function foldersByPrecedence(config: Setting): Folder[] {
  const { folders, project } = config;
  const embedded = folders.green ? undefined : embeddedSource('plugins');
  const plugins = embedded ?? join(folders.installDir, 'plugins');
  const shipped: Folder = ['shipped', join(plugins, 'workflow-runner')];
  if (!config.readsFiles) return [shipped];
  const user: Folder = ['user', findUserFile(folders.dataDir, 'workflows')];
  const own: Folder = ['project', project.find('.minicode', 'workflows')];
  // A cloned repository must not decide what a familiar name does.
  return project.trusted ? [own, user, shipped] : [user, shipped, own];
}

async function describe(path: string): Promise<string> {
  try {
    return printable((await loadWorkflow(path)).description ?? '').trim();
  } catch (error) {
    return `(invalid) ${withShownPaths(messageOf(error)).split('\n')[0]}`;
  }
}
