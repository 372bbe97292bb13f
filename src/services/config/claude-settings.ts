import * as z from 'zod';
import { messageOf } from '../../platform/errors.ts';
import { HOST_HELP, isHostPattern } from '../../platform/sandbox/openings.ts';
import type { Mode } from '../permission/modes.ts';
import { isRule, RULE_HELP } from '../permission/rule.ts';
import { hooksSchema } from './hooks-schema.ts';
import { parseJson, readSettingsText } from './json-file.ts';
import type { LoadedLayer } from './layers.ts';
import type { Settings } from './schema.ts';

const texts = z.array(z.string()).optional();
const restrictions = z.object({
  permissions: z
    .object({
      allow: texts,
      ask: texts,
      deny: texts,
      defaultMode: z.string().optional(),
    })
    .optional(),
  disabledMcpjsonServers: texts,
});
const hooksOnly = z.object({
  hooks: hooksSchema().optional(),
  disableAllHooks: z.boolean().optional(),
});

const envOnly = z.object({
  env: z
    .record(z.string(), z.union([z.string(), z.number(), z.boolean()]))
    .optional(),
});

const openingsOnly = z.object({
  permissions: z.object({ additionalDirectories: texts }).optional(),
  sandbox: z
    .object({
      network: z.object({ allowedDomains: texts }).optional(),
      filesystem: z.object({ allowRead: texts, allowWrite: texts }).optional(),
    })
    .optional(),
});

const MODES: Readonly<Record<string, Mode>> = {
  acceptEdits: 'auto',
  auto: 'auto',
  plan: 'plan',
  bypassPermissions: 'full',
};

/** What a Claude Code `settings.json` says, in minicode's terms. */
export interface ClaudeSettings {
  /** Holds whether or not the file is trusted. */
  restricting: Pick<LoadedLayer, 'problems' | 'disabledMcpServers'> & {
    rules: { ask: string[]; deny: string[] };
  };
  /** Runs programs or opens the sandbox, and so needs trust. Adds to `problems`. */
  extending(): Settings;
  /** For commands and hooks, and so needs trust. */
  variables(): LoadedLayer['env'];
  /** Spares the user questions, and so needs trust. */
  allowing(): { allow: string[]; mode?: Mode };
}

export async function readClaudeSettings(
  path: string,
): Promise<ClaudeSettings> {
  const text = await readSettingsText(path);
  const problems: string[] = [];
  function read<T>(schema: z.ZodType<T>, essential: boolean): T | undefined {
    try {
      return parseJson(text, path, schema);
    } catch (error) {
      if (essential) throw error;
      const problem = `Skipped: ${messageOf(error)}`;
      if (!problems.includes(problem)) problems.push(problem);
      return undefined;
    }
  }
  const rules = (list: string[] = []): string[] =>
    list.filter(
      (rule) =>
        isRule(rule) ||
        !problems.push(
          `Skipped the rule ${JSON.stringify(rule)} in ${path}: ${RULE_HELP}.`,
        ),
    );

  // To go on without a file's restrictions would be unsafe.
  const { permissions = {}, disabledMcpjsonServers } =
    read(restrictions, /"(deny|disabledMcpjsonServers)"/i.test(text)) ?? {};
  const { allow, ask, deny, defaultMode = '' } = permissions;
  return {
    restricting: {
      problems,
      disabledMcpServers: disabledMcpjsonServers,
      rules: { ask: rules(ask), deny: rules(deny) },
    },
    extending() {
      const { hooks, disableAllHooks } = read(hooksOnly, false) ?? {};
      const hasHooks = !disableAllHooks && Object.keys(hooks ?? {}).length > 0;
      const sandbox = sandboxOf(
        read(openingsOnly, false) ?? {},
        path,
        problems,
      );
      return { ...(hasHooks && { hooks }), ...(sandbox && { sandbox }) };
    },
    variables() {
      const given = Object.entries(read(envOnly, false)?.env ?? {});
      const asText = given.map(([name, value]) => [name, String(value)]);
      return given.length > 0 ? Object.fromEntries(asText) : undefined;
    },
    allowing: () => ({ allow: rules(allow), mode: MODES[defaultMode] }),
  };
}

/** Only what opens the sandbox is taken. Nothing there can turn it off. */
function sandboxOf(
  { permissions, sandbox }: z.infer<typeof openingsOnly>,
  path: string,
  problems: string[],
): Settings['sandbox'] {
  const hosts = sandbox?.network?.allowedDomains ?? [];
  for (const host of hosts.filter((one) => !isHostPattern(one)))
    problems.push(
      `Skipped the host ${JSON.stringify(host)} in ${path}: ${HOST_HELP}.`,
    );
  const folders = (list: string[] = []): string[] =>
    list.map((one) => one.replace(/^\/\//, '/').replace(/\/\*\*?$/, '/'));
  const added = folders(permissions?.additionalDirectories);
  const isTooWide = (folder: string): boolean => /^(~\/?|\/)$/.test(folder);
  for (const folder of added.filter(isTooWide))
    problems.push(
      `Skipped the folder ${folder} in ${path}: it holds the home folder.`,
    );
  const found = {
    allowHosts: hosts.filter(isHostPattern),
    allowRead: folders(sandbox?.filesystem?.allowRead),
    allowWrite: folders(sandbox?.filesystem?.allowWrite),
    addDirs: added.filter((folder) => !isTooWide(folder)),
  };
  return Object.values(found).some((list) => list.length > 0)
    ? found
    : undefined;
}
