import { head, oneLine, tail } from '../../platform/clip.ts';

/** The line of a program's complaints that most likely says what went wrong. */
export function causeIn(complaints: string): string {
  const lines = tail(complaints, 20_000)
    .split('\n')
    .map(oneLine)
    .filter(Boolean);
  const telling = lines.find((line) =>
    /^\W*\w*(error|exception|panic)\w*\]?:/i.test(line),
  );
  return head(telling ?? lines.at(-1) ?? '', 200);
}
