import type { Session } from '../../agent/session.ts';
import { resolvePath, shortPath } from '../../platform/paths.ts';
import type { JsonObject } from '../../protocol/message.ts';
import { respell } from './spelling.ts';

const PATH_KEYS = ['file_path', 'notebook_path', 'path'];

/** Takes a file tool's arguments as they were plainly meant. */
export function adaptArguments(
  given: JsonObject,
  { cwd, root }: Session,
  home: string | undefined,
  tell: (text: string) => void,
): JsonObject {
  const input = withLineRange(given);
  for (const key of PATH_KEYS) {
    const name = input[key];
    if (typeof name !== 'string') continue;
    const path = resolvePath(name, cwd, home);
    const meant = respell(path, root.turn?.typed.join('\n') ?? '');
    if (meant === path) continue;
    input[key] = shortPath(meant, cwd);
    tell(
      `[Took "${name}" to mean "${input[key]}": they differ only in spaces.]`,
    );
  }
  // One is what Edit demands anyway.
  if (input.expected_replacements === 1) delete input.expected_replacements;
  const { content, file_path } = input;
  if (
    content &&
    typeof content === 'object' &&
    /\.jsonc?$/i.test(String(file_path))
  )
    input.content = `${JSON.stringify(content, null, 2)}\n`;
  return input;
}

/** Other agents name the last line to read, where Read takes a count. */
function withLineRange(given: JsonObject): JsonObject {
  const { view_range: range, end_line: end, ...input } = given;
  const [first, last] = Array.isArray(range) ? range : [input.offset ?? 1, end];
  if (typeof first !== 'number' || typeof last !== 'number' || 'limit' in input)
    return { ...given };
  return {
    ...input,
    offset: first,
    ...(last >= first && { limit: last - first + 1 }),
  };
}
