/** For `minicode doctor`: what was taken from the user's set-up, and what was not and why. */
import { App } from '../../app/app.ts';
import { createPermissions } from '../../app/permissions.ts';
import { tabulate } from '../../features/hooks/table.ts';
import { instructionFindings } from '../../features/instructions/findings.ts';
import { Library } from '../../features/skills/library.ts';
import { skillFindings } from '../../features/skills/listing.ts';
import { agentFindings } from '../../features/subagents/library.ts';
import { head, oneLine, printable } from '../../platform/clip.ts';
import { isInside, realPath, shortPath } from '../../platform/paths.ts';
import { settingsFindings } from '../../services/config/claude-findings.ts';
import type { Finding } from '../../services/config/finding.ts';
import type { Config } from '../../services/config/index.ts';
import { mcpFindings } from '../../services/mcp/findings.ts';

const MAX_COMMAND_CHARS = 60;

export async function setupFindings(
  config: Config,
  folder: string,
): Promise<Finding[]> {
  const cwd = realPath(folder);
  const app = new App(config);
  try {
    const store = app.sessionStore(cwd);
    const permissions = createPermissions(config, app.host, {
      cwd,
      projectDir: store.projectDir,
      outputDir: store.outputDir('doctor'),
      attended: true,
    });
    const { extensions, host } = app;
    const tools = extensions
      .flatMap((one) => one.tools ?? [])
      .flatMap(({ name, companions = [] }) => [name, ...companions]);
    const commands = extensions
      .flatMap((one) => one.commands ?? [])
      .flatMap(({ name, aliases = [] }) => [name, ...aliases]);
    return [
      ...(await instructionFindings(
        host,
        permissions,
        config.env.MINICODE_AGENT_INSTRUCTIONS,
      )),
      ...(await skillFindings(new Library(config), commands)),
      ...(await agentFindings(config, tools)),
      ...styleFindings(config),
      ...(await settingsFindings(config)),
      ...hookFindings(config),
      ...(await mcpFindings(config)),
    ];
  } finally {
    await app.close();
  }
}

function hookFindings({ layers, project }: Config): Finding[] {
  return layers.flatMap(({ path = 'the options', settings }): Finding[] => {
    const { hooks, skipped } = tabulate([
      { settings: settings.hooks ?? {}, root: project.root },
    ]);
    return [
      ...hooks.map(({ event, command }) => ({
        name: `${event}: ${head(oneLine(command), MAX_COMMAND_CHARS)}`,
        taken: true,
      })),
      ...skipped.map((detail) => ({ taken: false, detail })),
    ].map((one) => ({ kind: 'hook', path, ...one }));
  });
}

function styleFindings({ project }: Config): Finding[] {
  const path = project.find('.claude', 'output-styles');
  const detail = 'minicode has no output styles';
  return path ? [{ kind: 'settings', path, taken: false, detail }] : [];
}

/** A line for each file or folder that was taken from, and one for each thing that was not. */
export function renderFindings(
  findings: readonly Finding[],
  cwd: string,
  t: (text: string) => string,
): string[] {
  const shown = (path: string): string =>
    isInside(cwd, path) ? shortPath(path, cwd) : path;
  const line = (kind: string, ...parts: (string | undefined)[]): string =>
    printable(
      `  ${kind.padEnd(13)}${oneLine(parts.filter(Boolean).join(': '))}`,
    );
  const taken = findings.filter((one) => one.taken);
  const groups = Map.groupBy(taken, ({ kind, path }) =>
    /skill|command|agent/.test(kind) ? kind : `${kind} ${path}`,
  );
  const takenLines = [...groups].flatMap(([key, group]) => {
    const [{ kind, path, detail }] = group as [Finding];
    const names = group.flatMap(({ name }) => name ?? []);
    if (kind === 'hook')
      return names.map((name) => line(kind, shown(path), name));
    return line(
      kind,
      key === kind ? undefined : shown(path),
      names.join(', '),
      detail,
    );
  });
  // Fifty skills with the same field make one line.
  const reasons = Map.groupBy(
    findings.filter((one) => !one.taken),
    ({ kind, detail }) => `${kind} ${detail}`,
  );
  const skippedLines = [...reasons.values()].flatMap((group) => {
    const [{ kind, detail }] = group as [Finding];
    return [
      line(kind, detail),
      ...group.map(({ path, name }) =>
        line('', `  ${shown(path)}${name ? ` (${name})` : ''}`),
      ),
    ];
  });
  return [
    ...(takenLines.length > 0
      ? [`\n${t('Taken from your set-up:')}`, ...takenLines]
      : []),
    ...(skippedLines.length > 0
      ? [`\n${t('Not taken:')}`, ...skippedLines]
      : []),
  ];
}
