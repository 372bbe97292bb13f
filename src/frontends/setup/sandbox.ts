import { messageOf } from '../../platform/errors.ts';
import {
  createSandbox,
  type SandboxFacts,
} from '../../platform/sandbox/index.ts';
import { flagFor } from '../../platform/sandbox/openings.ts';
import { userSettings } from '../../services/config/choice.ts';
import type { Config } from '../../services/config/index.ts';
import { configuredOpenings } from '../../services/config/openings.ts';
import type { SettingChange } from '../../services/config/save.ts';
import type { Prompter } from './dialog.ts';

const USUAL_COMMANDS = [
  'npm test',
  'npm run build',
  'pnpm test',
  'yarn test',
  'bun test',
  'pytest',
  'python -m pytest',
  'cargo test',
  'cargo build',
  'go test',
  'go build',
  'dotnet test',
  'dotnet build',
  'mvn test',
  'gradle test',
];

/** The sandbox that really starts in this project, if any does. */
export async function sandboxKind(config: Config): Promise<string | undefined> {
  const sandbox = createSandbox(config.sandboxOptions());
  try {
    return await sandbox.kind(config.project.root);
  } finally {
    await sandbox.close();
  }
}

/** For `doctor`: what the sandbox holds on this machine, or why there is none. */
export async function describeSandbox(
  config: Config,
  cwd: string,
): Promise<{ status: 'ok' | 'warn'; detail: string }> {
  const sandbox = createSandbox(config.sandboxOptions());
  const none = 'None, so commands ask first.';
  if (!sandbox.isPossible) return { status: 'warn', detail: none };
  try {
    const facts = await sandbox.examine(cwd);
    const openings = configuredOpenings(config, cwd).map(flagFor).join(' ');
    const lines = [
      summaryOf(facts),
      ...gapsOf(facts),
      ...(openings ? [`Opened: ${openings}`] : []),
    ];
    return {
      status: facts.kind === 'landlock' && !facts.isolated ? 'warn' : 'ok',
      detail: lines.join('\n'),
    };
  } catch (error) {
    return {
      status: 'warn',
      detail: `${none}\n${(error as Error).cause ?? messageOf(error)}`,
    };
  }
}

function summaryOf({ kind, landlockAbi }: SandboxFacts): string {
  const name = landlockAbi > 0 ? `${kind} (Landlock ABI ${landlockAbi})` : kind;
  return `${name}: writes only in the project, a closed home folder, and only allowed hosts and ports.`;
}

function gapsOf({ kind, isolated, landlockAbi }: SandboxFacts): string[] {
  const gaps = [
    kind === 'seatbelt' &&
      '/tmp is shared, and a command can reach a port that is opened outside while it runs.',
    kind === 'landlock' &&
      !isolated &&
      'No namespaces: /tmp is shared, file names in the home folder can be listed, and scripts can change .git.',
    kind === 'landlock' &&
      landlockAbi < 6 &&
      'Commands can send signals to your other processes.',
    isolated &&
      landlockAbi < 9 &&
      'A socket file that appears outside /run, /tmp and the home folder is hidden only from later commands.',
  ];
  return gaps.filter((gap) => gap !== false);
}

/** Without a sandbox every command asks, so some may be allowed for good. */
export async function askUsualCommands(
  config: Config,
  dialog: Prompter,
): Promise<SettingChange[]> {
  const allowed = config.all((all) => all.permissions?.allow);
  const rules = USUAL_COMMANDS.map((command) => `Bash(${command} *)`).filter(
    (rule) => !allowed.includes(rule),
  );
  // Whoever baked a config has settled the rules too.
  const settled = config.layers.some(
    ({ kind, settings }) => kind === 'baked' && settings.permissions,
  );
  if (settled || rules.length === 0 || (await sandboxKind(config))) return [];
  dialog.say(
    'info',
    `There is no sandbox here, so commands ask first. These run a project's code with your full rights:\n${USUAL_COMMANDS.join(', ')}`,
  );
  const agreed = await dialog.pick('Allow them without asking?', [
    { value: false, label: 'No, ask each time' },
    { value: true, label: 'Yes, in every project' },
  ]);
  const own = userSettings(config).permissions?.allow ?? [];
  const value = [...own, ...rules];
  return agreed ? [{ path: ['permissions', 'allow'], value }] : [];
}
