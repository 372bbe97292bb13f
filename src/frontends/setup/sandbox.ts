import { createSandbox } from '../../platform/sandbox/index.ts';
import { userSettings } from '../../services/config/choice.ts';
import type { Config } from '../../services/config/index.ts';
import type { SettingChange } from '../../services/config/save.ts';
import type { Dialog } from './dialog.ts';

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

/** Without a sandbox every command asks, so some may be allowed for good. */
export async function askUsualCommands(
  config: Config,
  dialog: Dialog,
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
