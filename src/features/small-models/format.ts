import type { Session } from '../../agent/session.ts';

/** The lines by which a small model asks for a call. */
export const VERBS = [
  { verb: 'READ', tool: 'Read', argument: 'file_path', hint: 'path' },
  { verb: 'SEARCH', tool: 'Grep', argument: 'pattern', hint: 'text to find' },
  {
    verb: 'LOOKUP',
    tool: 'KnowledgeSearch',
    argument: 'query',
    hint: "words to find in the user's manuals",
  },
  {
    verb: 'RUN',
    tool: 'Bash',
    argument: 'command',
    hint: 'shell command, also to rename or delete files',
  },
] as const;

export const HOW_TO_EDIT =
  'To create or change a file, write its path on a line, then the new content in a code block. In a long file, give only the functions that change.';

export function describeFormat(session: Session): string {
  const lines = VERBS.filter(({ tool }) => canUse(tool, session)).map(
    ({ verb, hint }) => `${verb}: ${hint}`,
  );
  return [
    canUse('Edit', session) && HOW_TO_EDIT,
    lines.length > 0 &&
      `To see a file or a result that you have not been shown, write one of these lines, and stop:\n${lines.join('\n')}`,
  ]
    .filter(Boolean)
    .join('\n');
}

export function canUse(tool: string, { tools, permissions }: Session): boolean {
  return tools.find(tool) !== undefined && !permissions.hides(tool);
}
