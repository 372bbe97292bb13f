import { head, printable } from '../../platform/clip.ts';
import {
  fieldSwitch,
  fieldText,
  parseFrontMatter,
} from '../../platform/front-matter.ts';
import type { Entry } from './sources.ts';

export interface Skill extends Entry {
  file: string;
  description: string;
  /** Its arguments, such as `[file]`. */
  hint: string;
  body: string;
  forModel: boolean;
  forUser: boolean;
}

const MAX_DESCRIPTION = 1024;

/** Throws, with the reason, if the text makes no skill. */
export function parseSkill(entry: Entry, file: string, text: string): Skill {
  const { fields, body } = parseFrontMatter(text);
  const firstLine = fieldText(body.split('\n', 1)[0]).replace(/^#+ /, '');
  const description =
    fieldText(fields.description) ||
    (entry.source.kind === 'command' ? firstLine : '');
  if (!description) throw new Error('its front matter has no description');
  return {
    ...entry,
    file,
    description: printable(head(description, MAX_DESCRIPTION)),
    hint: printable(fieldText(fields['argument-hint'])),
    body,
    forModel: fieldSwitch(fields['disable-model-invocation']) !== true,
    forUser: fieldSwitch(fields['user-invocable']) !== false,
  };
}
