import { type Command, Option } from 'commander';
import { App } from '../../../app/app.ts';
import {
  catalogue,
  describeCatalogue,
  openWorkflow,
} from '../../../features/workflow/catalogue.ts';
import { parsePairs } from '../../../features/workflow/prepare.ts';
import { flagsOf } from '../../../features/workflow/rights.ts';
import { resumeWorkflow, runWorkflow } from '../../../features/workflow/run.ts';
import { findRun } from '../../../features/workflow/run-log.ts';
import { toolSpecs } from '../../../features/workflow/tools.ts';
import { writeErr, writeOut } from '../../../platform/stdio.ts';
import { loadConfig } from '../../../services/config/index.ts';
import { printJson } from '../../print/output.ts';
import { addPermissionOptions, collect } from '../options.ts';
import { carryOut, type Flags } from '../workflow-run.ts';

export function define(command: Command): void {
  const add = (usage: string, description: string): Command =>
    command
      .command(usage, { isDefault: usage === 'list' })
      .description(description)
      .addOption(
        new Option('--json', 'print the result as one line of JSON').implies({
          outputFormat: 'json',
        }),
      )
      .addOption(
        new Option('--output-format <format>', 'json is as --json')
          .choices(['text', 'json'])
          .default('text'),
      );
  const addRun = (usage: string, description: string): Command =>
    addPermissionOptions(add(usage, description)).option(
      '--model <name>',
      'the model to use',
    );

  add('list', 'list the workflows and unfinished runs').action(list);
  add('validate <workflow>', 'check a workflow, and run nothing').action(
    validate,
  );
  addRun('run <workflow>', 'run a workflow, by its file or name')
    .option('--input <key=value>', 'set an input; may repeat', collect)
    .action(run);
  addRun('resume [run]', 'go on with a run; by default the latest unfinished')
    .option('--answer <text>', 'the answer to the pause that it stopped at')
    .action(resume);
}

async function list(flags: Flags): Promise<void> {
  const config = await loadConfig();
  const found = await catalogue(config, projectDirOf(new App(config)));
  if (flags.outputFormat === 'json') printJson({ ok: true, ...found });
  else writeOut(describeCatalogue(found));
}

async function validate(target: string, flags: Flags): Promise<void> {
  const app = new App(await loadConfig());
  await app.loadExtensions();
  const tools = toolSpecs(app.extensions);
  await app.close();
  const { name } = await openWorkflow(app.config, process.cwd(), target, tools);
  if (flags.outputFormat === 'json') printJson({ ok: true, workflow: name });
  else writeOut(`${name} is valid.`);
}

function run(target: string, flags: Flags): Promise<void> {
  return carryOut(flags, async ({ config }) => {
    const workflow = await openWorkflow(config, process.cwd(), target);
    const inputs = parsePairs(flags.input ?? []);
    return {
      workflow,
      run: (options) => runWorkflow(workflow, inputs, options),
    };
  });
}

function resume(id: string | undefined, flags: Flags): Promise<void> {
  return carryOut(flags, async (app) => {
    const log = findRun(projectDirOf(app), id);
    return {
      workflow: log.started.workflow,
      inherit: log.started.identity,
      run(options) {
        const granted = flagsOf({ ...log.started, identity: undefined });
        if (granted.length > 0)
          writeErr(`minicode: the run keeps ${granted.join(', ')}`);
        if (log.repeats.length > 0)
          writeErr(
            `minicode: these steps had begun, and run again: ${log.repeats.join(', ')}`,
          );
        return resumeWorkflow(log, flags.answer, options);
      },
    };
  });
}

function projectDirOf(app: App): string {
  return app.sessionStore(process.cwd()).projectDir;
}
