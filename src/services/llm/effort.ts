/**
 * Each model takes its own few levels of reasoning effort, and no table of them
 * stays right for long. So the level is sent as given, and a refusal is read.
 */

/** Every level, with those that may stand in for it, best first. */
const SUBSTITUTES: Readonly<Record<string, readonly string[]>> = {
  none: ['low', 'medium', 'high'],
  minimal: ['low', 'medium', 'high'],
  low: ['medium', 'high'],
  medium: ['high', 'low'],
  high: ['xhigh', 'medium'],
  xhigh: ['high', 'max', 'medium'],
  max: ['xhigh', 'high', 'medium'],
};

export const EFFORTS = Object.keys(SUBSTITUTES);

const ABOUT_EFFORT = /think|reasoning|effort|思考|unsupported value/i;
/** Such a server takes no level at all, though it may quote the one sent. */
const UNKNOWN_FIELD = /extra (input|field)|(unknown|unrecognized) (?!variant)/i;

/**
 * The nearest level to try, if `complaint` refuses the level `sent`. Most
 * servers list the levels that they take; Gemini names only the refused one.
 */
export function substituteEffort(
  complaint: string,
  sent: string,
  refused: ReadonlySet<string>,
): string | undefined {
  if (!ABOUT_EFFORT.test(complaint)) return undefined;
  const words = new Set(complaint.match(/\w+/g));
  const named = EFFORTS.filter(
    (level) => words.has(level) || words.has(level.toUpperCase()),
  );
  // `none` is often sent as a switch, whose refusal names no level.
  if (sent !== 'none' && (named.length === 0 || UNKNOWN_FIELD.test(complaint)))
    return undefined;
  const untried = SUBSTITUTES[sent]?.filter((level) => !refused.has(level));
  return untried?.find((level) => named.includes(level)) ?? untried?.[0];
}
