import { head, printable } from '../../platform/clip.ts';
import {
  fieldSwitch,
  fieldText,
  parseFrontMatter,
} from '../../platform/front-matter.ts';
import { fieldNamed, unusedFields } from '../../services/config/finding.ts';
import type { Rule } from '../../services/permission/rule.ts';
import { parseToolList } from '../../services/permission/tool-list.ts';
import type { SkillEntry } from './sources.ts';

export interface Skill extends SkillEntry {
  file: string;
  description: string;
  /** Its arguments, such as `[file]`. */
  hint: string;
  body: string;
  forModel: boolean;
  forUser: boolean;
  /** Names for its arguments, in order. */
  argumentNames: string[];
  /** What may not be called in the rest of a turn that has loaded it. */
  disallowed: Rule[];
  /** The fields that have no effect, each with the reason. */
  unused: Record<string, string>;
}

const MAX_DESCRIPTION = 1024;
const KNOWN_FIELDS = [
  'description',
  'whentouse',
  'argumenthint',
  'arguments',
  'disablemodelinvocation',
  'userinvocable',
  'disallowedtools',
];
const UNUSED_BECAUSE = {
  allowedtools: 'a skill grants no permission; use allow rules',
  model: "a skill runs on the session's model",
  effort: "a skill runs with the session's effort",
  context: 'a skill runs in the main conversation',
  agent: 'a skill runs in the main conversation',
  hooks: 'hooks run only from settings files',
  paths: 'a skill is offered for every file',
};

/** Throws, with the reason, if the text makes no skill. */
export function parseSkill(
  entry: SkillEntry,
  file: string,
  text: string,
): Skill {
  const { fields, body } = parseFrontMatter(text);
  const firstLine = fieldText(body.split('\n', 1)[0]).replace(/^#+ /, '');
  const field = (name: string): unknown => fieldNamed(fields, name);
  const description = [
    fieldText(fields.description) || firstLine,
    fieldText(field('whentouse')),
  ]
    .join(' ')
    .trim();
  if (!description) throw new Error('it is empty');
  return {
    ...entry,
    file,
    description: printable(head(description, MAX_DESCRIPTION)),
    hint: printable(fieldText(field('argumenthint'))),
    body,
    forModel: fieldSwitch(field('disablemodelinvocation')) !== true,
    forUser: fieldSwitch(field('userinvocable')) !== false,
    argumentNames: fieldText(fields.arguments).match(/[\w-]+/g) ?? [],
    disallowed: parseToolList(field('disallowedtools')) ?? [],
    unused: unusedFields(fields, KNOWN_FIELDS, UNUSED_BECAUSE),
  };
}
