import type * as z from 'zod';

const EXPECTED: Record<string, string> = {
  string: 'expected text',
  number: 'expected a number',
  int: 'expected a whole number',
  boolean: 'expected true or false',
  array: 'expected a list',
  object: 'expected a mapping',
  record: 'expected a mapping',
};

/** Words zod's complaints for people. A message that a schema gives comes before these. */
export function plainWords(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      if (issue.input === undefined) return 'it is missing';
      return EXPECTED[issue.expected];
    case 'invalid_value':
      return `expected one of ${issue.values.join(', ')}`;
    case 'invalid_format':
      return 'it is not in the right form';
    case 'unrecognized_keys':
      return `unknown key "${issue.keys.join('", "')}"`;
    case 'too_small':
      if (issue.origin === 'string' || issue.origin === 'array')
        return Number(issue.minimum) === 1
          ? 'it cannot be empty'
          : `it needs at least ${issue.minimum} entries`;
      return issue.inclusive
        ? `it must be at least ${issue.minimum}`
        : `it must be more than ${issue.minimum}`;
    case 'too_big':
      if (issue.origin === 'string')
        return `it can have at most ${issue.maximum} characters`;
      return issue.origin === 'array'
        ? `it can have at most ${issue.maximum} entries`
        : `it must be at most ${issue.maximum}`;
    default:
      return undefined;
  }
}
