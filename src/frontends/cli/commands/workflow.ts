import { type Command, Option } from 'commander';
import type { Session } from '../../../agent/session.ts';
import { App } from '../../../app/app.ts';
import {
  catalogue,
  describeCatalogue,
  openWorkflow,
} from '../../../features/workflow/catalogue.ts';
import {
  describeRun,
  describeStep,
} from '../../../features/workflow/describe.ts';
import { needsModel, parsePairs } from '../../../features/workflow/prepare.ts';
import {
  type RunOptions,
  type RunResult,
  resumeWorkflow,
  runWorkflow,
} from '../../../features/workflow/run.ts';
import { type Ending, findRun } from '../../../features/workflow/run-log.ts';
import { messageOf, UsageError } from '../../../platform/errors.ts';
import { writeErr, writeOut } from '../../../platform/stdio.ts';
import { toReport } from '../../../protocol/report.ts';
import { type Config, loadConfig } from '../../../services/config/index.ts';
import type { Model } from '../../../services/llm/model.ts';
import type { Workflow } from '../../../services/workflow/schema.ts';
import { printJson } from '../../print/output.ts';
import { reportProgress } from '../../print/progress.ts';
import { addPermissionOptions, type RunFlags } from '../options.ts';
import { prepareStart, startNotices } from '../start.ts';

interface Flags extends RunFlags {
  json?: boolean;
  input?: string[];
  answer?: string;
}

interface Job {
  workflow: Workflow;
  run(options: RunOptions): Promise<RunResult>;
}

const EXIT_CODES: Record<Ending, number> = {
  succeeded: 0,
  failed: 1,
  paused: 4,
  interrupted: 130,
};
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export function define(command: Command): void {
  const add = (usage: string, description: string): Command =>
    command
      .command(usage)
      .description(description)
      .exitOverride((error) => {
        if (error.exitCode !== 0) reportAsJson(command, error);
        throw error;
      })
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

  const reporting =
    <Args extends unknown[]>(action: (...args: Args) => Promise<void>) =>
    (...args: Args): Promise<void> =>
      action(...args).catch((error) => {
        reportAsJson(command, error);
        throw error;
      });

  add('list', 'list the workflows and unfinished runs').action(reporting(list));
  add('validate <workflow>', 'check a workflow, and run nothing').action(
    reporting(validate),
  );
  addRun('run <workflow>', 'run a workflow, by its file or name')
    .option(
      '--input <key=value>',
      'set an input; may repeat',
      (pair, earlier: string[] = []) => [...earlier, pair],
    )
    .action(reporting(run));
  addRun('resume [run]', 'go on with a run; by default the latest unfinished')
    .option('--answer <text>', 'the answer to the pause that it stopped at')
    .action(reporting(resume));
}

/** `main` prints the line for `--output-format json`, but knows no `--json`. */
function reportAsJson({ args }: Command, error: unknown): void {
  const hasFormat = args.some((arg) => arg.startsWith('--output-format'));
  if (args.includes('--json') && !hasFormat)
    printJson({ ok: false, error: messageOf(error) });
}

async function list(flags: Flags): Promise<void> {
  const config = await loadConfig();
  const found = await catalogue(config, projectDirOf(new App(config)));
  if (flags.outputFormat === 'json') printJson({ ok: true, ...found });
  else writeOut(describeCatalogue(found));
}

async function validate(target: string, flags: Flags): Promise<void> {
  const { name } = await openWorkflow(
    await loadConfig(),
    process.cwd(),
    target,
  );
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
      run: (options) => resumeWorkflow(log, flags.answer, options),
    };
  });
}

function projectDirOf(app: App): string {
  return app.sessionStore(process.cwd()).projectDir;
}

async function carryOut(
  flags: Flags,
  plan: (app: App) => Promise<Job>,
): Promise<void> {
  const start = await prepareStart('', flags);
  const { config } = start;
  const app = new App(config);
  try {
    const job = await plan(app);
    const options = { ...start.session, attended: false };
    const session = await app.openSession(options).catch((error) => {
      if (!(error instanceof UsageError) || needsModel(job.workflow))
        throw error;
      return app.openSession({ ...options, model: absentModel(error) });
    });
    for (const notice of startNotices(start, session))
      writeErr(`minicode: ${notice}`);
    const result = await job.run(watch(session, config));
    if (flags.outputFormat === 'json') printJson(reportOf(result, session));
    else
      (result.status === 'succeeded' ? writeOut : writeErr)(
        describeRun(result),
      );
    process.exitCode = EXIT_CODES[result.status];
  } finally {
    await app.close();
  }
}

/** For a workflow that needs none. A tool that does is told why there is none. */
function absentModel(reason: UsageError): Model {
  return {
    name: 'none',
    contextWindow: 128_000,
    provider: { complete: () => Promise.reject(reason) },
  };
}

function watch(session: Session, config: Config): RunOptions {
  const logLevel = config.get((all) => all.logLevel) ?? 'warn';
  session.subscribe(reportProgress(logLevel));
  for (const signal of STOP_SIGNALS) {
    process.once(signal, () => {
      session.interrupt();
      process.once(signal, () => process.exit(EXIT_CODES.interrupted));
    });
  }
  return {
    session,
    config,
    onStep(event) {
      const line = describeStep(event);
      if (line && logLevel !== 'silent') writeErr(line);
    },
  };
}

function reportOf(result: RunResult, session: Session): object {
  const { status, steps, outputs = {}, pause = null } = result;
  const { usage, denied } = toReport(result.turn);
  const ok = status === 'succeeded';
  const error = ok ? null : describeRun(result);
  return {
    ok,
    status,
    workflow: result.name,
    run_id: result.id,
    session_id: session.id,
    error,
    outputs,
    steps,
    pause,
    usage,
    denied,
  };
}
