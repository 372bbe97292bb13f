import * as z from 'zod';
import { messageOf } from '../../platform/errors.ts';
import type { Mode } from '../permission/modes.ts';
import { isRule, RULE_HELP } from '../permission/rule.ts';
import { hooksSchema } from './hooks-schema.ts';
import { parseJson, readSettingsText } from './json-file.ts';
import type { Layer } from './schema.ts';

const texts = z.array(z.string()).optional();
const permissionsOnly = z.object({
  permissions: z
    .object({
      allow: texts,
      ask: texts,
      deny: texts,
      defaultMode: z.string().optional(),
    })
    .optional(),
});
const hooksOnly = z.object({
  hooks: hooksSchema().optional(),
  disableAllHooks: z.boolean().optional(),
});

const MODES: Readonly<Record<string, Mode>> = {
  acceptEdits: 'auto',
  auto: 'auto',
  plan: 'plan',
  bypassPermissions: 'full',
};

/** The permissions and hooks of a Claude Code `settings.json`. */
export async function claudeLayer(
  path: string,
  trusted: boolean,
): Promise<Layer> {
  const text = await readSettingsText(path);
  const problems: string[] = [];
  function read<T>(schema: z.ZodType<T>, essential: boolean): T | undefined {
    try {
      return parseJson(text, path, schema);
    } catch (error) {
      if (essential) throw error;
      problems.push(`Skipped: ${messageOf(error)}`);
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

  // To go on without a file's deny rules would be unsafe.
  const {
    allow,
    ask,
    deny,
    defaultMode = '',
  } = read(permissionsOnly, /"deny"/i.test(text))?.permissions ?? {};
  const narrowing = { ask: rules(ask), deny: rules(deny) };
  if (!trusted)
    return {
      kind: 'project',
      path,
      problems,
      settings: { permissions: narrowing },
    };
  const { hooks, disableAllHooks } = read(hooksOnly, false) ?? {};
  const permissions = {
    ...narrowing,
    allow: rules(allow),
    mode: MODES[defaultMode],
  };
  return {
    kind: 'project',
    path,
    problems: [...new Set(problems)],
    settings: { permissions, hooks: disableAllHooks ? undefined : hooks },
  };
}
