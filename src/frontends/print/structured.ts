/** `--json-schema`: the answer must be JSON that fits, and the model hears where it does not. */
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/client/validators/ajv';
import * as z from 'zod';
import { type Extension, perSession } from '../../agent/extension.ts';
import { head } from '../../platform/clip.ts';
import { messageOf, UsageError } from '../../platform/errors.ts';
import { note } from '../../protocol/message.ts';
import { blocksIn } from '../../services/code/markdown.ts';
import {
  parseJson,
  readSettingsText,
} from '../../services/config/json-file.ts';

export type ParsedAnswer = { value: unknown } | { problem: string };

export interface AnswerSchema {
  extension: Extension;
  read(answer: string): ParsedAnswer;
}

const AnyObject = z.record(z.string(), z.unknown());
const MAX_CORRECTIONS = 3;
const MAX_PROBLEM_CHARS = 1000;

/** `given` is the schema's text, or a file's path. Throws a `UsageError` if it is no schema. */
export async function loadAnswerSchema(given: string): Promise<AnswerSchema> {
  const { schema, validate } = await compile(given).catch((error) => {
    throw new UsageError(`--json-schema: ${messageOf(error)}`);
  });
  const read = (answer: string): ParsedAnswer => {
    const readings = candidatesIn(answer).map((value): ParsedAnswer => {
      const { valid, errorMessage = '' } = validate(value);
      return valid
        ? { value }
        : { problem: head(errorMessage, MAX_PROBLEM_CHARS) };
    });
    return (
      readings.find((one) => 'value' in one) ??
      readings[0] ?? { problem: 'it is not JSON' }
    );
  };
  const demand = `Your last reply must be only JSON, with no other words, that fits this schema: ${JSON.stringify(schema)}`;
  const corrections = perSession(() => ({ count: 0 }));
  return {
    read,
    extension: {
      name: 'json-schema',
      onPrompt(_prompt, session) {
        if (session.parent) return undefined;
        corrections(session).count = 0;
        return [{ ...note(demand), lasting: true }];
      },
      beforeStop(session) {
        const reading = read(session.turn?.result.text ?? '');
        return 'problem' in reading &&
          ++corrections(session).count <= MAX_CORRECTIONS
          ? `That reply cannot be used: ${reading.problem}. ${demand}`
          : undefined;
      },
    },
  };
}

async function compile(given: string) {
  const isInline = /^\s*[{[]/.test(given);
  const text = isInline ? given : await readSettingsText(given);
  if (!text.trim()) throw new Error(`${given} is empty.`);
  const schema = parseJson(text, isInline ? 'its text' : given, AnyObject);
  return {
    schema,
    validate: new AjvJsonSchemaValidator().getValidator(schema),
  };
}

/** Models often put their JSON in a fence, or after a sentence. */
function candidatesIn(answer: string): unknown[] {
  const texts = [
    answer,
    ...blocksIn(answer)
      .map(({ code }) => code)
      .reverse(),
    answer.slice(answer.indexOf('{'), answer.lastIndexOf('}') + 1),
  ];
  const values: unknown[] = [];
  for (const text of texts) {
    try {
      values.push(JSON.parse(text));
      // A part of a whole answer is not the answer.
      if (text === answer) break;
    } catch {
      // Another reading may be JSON.
    }
  }
  return values;
}
