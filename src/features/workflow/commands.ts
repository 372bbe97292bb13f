import type { Session } from '../../agent/session.ts';
import type { Config } from '../../services/config/index.ts';
import { catalogue, describeCatalogue, openWorkflow } from './catalogue.ts';
import { describeRun, describeStep } from './describe.ts';
import { parsePairs } from './prepare.ts';
import { runWorkflow } from './run.ts';

/** A word, or its value after `=`, may be in quotes. */
const WORD = /([^\s="']+=)?(?:"([^"]*)"|'([^']*)')(?!\S)|\S+/g;

export async function startWorkflow(
  config: Config,
  session: Session,
  args: string,
): Promise<string> {
  const [target, ...pairs] = [...args.matchAll(WORD)].map(
    ([word, key = '', double, single]) => {
      const quoted = double ?? single;
      return quoted === undefined ? word : key + quoted;
    },
  );
  if (!target)
    throw new Error(
      'Name a workflow: /workflow NAME [KEY=VALUE…]. /workflows lists them.',
    );
  const workflow = await openWorkflow(config, session.cwd, target);
  const result = await runWorkflow(workflow, parsePairs(pairs), {
    session,
    config,
    onStep(event) {
      const line = describeStep(event);
      if (line) session.notify('info', line);
    },
  });
  if (result.status === 'succeeded') return describeRun(result);
  throw new Error(describeRun(result));
}

export async function showWorkflows(
  config: Config,
  session: Session,
): Promise<string> {
  return describeCatalogue(await catalogue(config, session.setup.projectDir));
}
