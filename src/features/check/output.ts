import { head, tail } from '../../platform/clip.ts';

/** Frames of a runtime or of a dependency, and rules, which say nothing of the bug. */
const NOISE =
  /^\s*at .*(?:node:|node_modules|<anonymous>\)?$)|^Node\.js v|^node:\S+$|^\s*throw err;|^\s*[\^~]+\s*$|^[=_-]{20,}$|^[.sxFE]+(?: +\[ *\d+%\])?$|^\s*$|^\s*(?:generatedMessage|code|operator|diff): |^\s*(?:actual: false|expected: true),$|^\[(?:Changed: |Exit code)/;

/** What comes before this line is progress and warnings. */
const FIRST_FAILURE =
  /^(?:(?:FAIL|ERROR): |_{3,} \S|=+ (?:FAILURES|ERRORS)|--- FAIL|not ok |failures:)/m;

/** A failure in about `chars` characters. Its cause is at the start, and a summary at the end. */
export function shorten(output: string, cwd: string, chars: number): string {
  const text = output
    .replaceAll(`${cwd}/`, '')
    // Node's words for a bare assertion make a small model blame the test.
    .replace(' [ERR_ASSERTION]: The expression evaluated to a falsy value', '')
    .split('\n')
    .filter((line) => !NOISE.test(line))
    .map((line) => head(line, 300))
    .join('\n');
  if (text.length <= chars) return text;
  const failure = text.slice(Math.max(0, text.search(FIRST_FAILURE)));
  if (failure.length <= chars) return failure;
  return `${head(failure, chars * 0.7)}\n[…]\n${tail(failure, chars * 0.3)}`;
}

/** Equal for two runs that failed alike, though lines have moved and times differ. */
export function signatureOf(output: string): string {
  return output.replace(
    /line \d+|(?<=\.[a-z]{1,4})(?::\d+)+|(?<=\bin |[([\t]|Time: {1,9})\d[\d.]* ?m?s\b|duration\S* [\d.]+|0x[\da-f]+/gi,
    '',
  );
}
