import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { UsageError } from '../../platform/errors.ts';
import type { Config } from '../../services/config/index.ts';
import type { KnownTool } from '../../services/workflow/check.ts';
import {
  type FoundWorkflow,
  findWorkflows,
  loadWorkflow,
} from '../../services/workflow/files.ts';
import type { Workflow } from '../../services/workflow/schema.ts';
import { unfinishedRuns } from './run-log.ts';

interface Catalogue {
  workflows: FoundWorkflow[];
  /** Those that are unfinished, newest first. */
  runs: { id: string; workflow: string; status: string }[];
}

/** A name comes before a file, so that a stray file cannot stand in for it. */
export async function openWorkflow(
  config: Config,
  cwd: string,
  target: string,
  tools?: readonly KnownTool[],
): Promise<Workflow> {
  const known = await findWorkflows(config);
  const named = known.find(({ name }) => name === target.toLowerCase());
  const path = named?.path ?? resolve(cwd, target);
  if (named || statSync(path, { throwIfNoEntry: false }))
    return loadWorkflow(path, tools);
  const names = known.map(({ name }) => name).join(', ') || 'none';
  throw new UsageError(
    `There is no workflow or file "${target}". The workflows are: ${names}.`,
  );
}

export async function catalogue(
  config: Config,
  projectDir: string,
): Promise<Catalogue> {
  return {
    workflows: await findWorkflows(config),
    runs: Array.from(unfinishedRuns(projectDir), ({ id, started, status }) => ({
      id,
      workflow: started.workflow.name,
      status,
    })),
  };
}

export function describeCatalogue({ workflows, runs }: Catalogue): string {
  const width = Math.max(...workflows.map(({ name }) => name.length));
  const lines = workflows.map(
    ({ name, description, origin }) =>
      `${name.padEnd(width)}  ${description} (${origin})`,
  );
  if (lines.length === 0) lines.push('There are no workflows.');
  if (runs.length > 0)
    lines.push('', 'Unfinished runs, for "minicode workflow resume RUN":');
  for (const { id, workflow, status } of runs)
    lines.push(`${id}  ${workflow} (${status})`);
  return lines.join('\n');
}
