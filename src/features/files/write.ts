import { realpath } from 'node:fs/promises';
import { BOM } from '../../platform/text.ts';
import type { PlannedWrite } from './change.ts';
import { refuseCutLines, refuseDamage } from './damage.ts';
import {
  applySplices,
  emptyDocument,
  fingerprint,
  loadDocument,
} from './document.ts';
import { toLf, toRawSplices } from './line-ends.ts';
import type { Target } from './target.ts';

export async function planWrite(
  content: string,
  target: Target,
): Promise<PlannedWrite> {
  const before = await loadDocument(target);
  // An empty file has nothing to lose.
  if (before?.text) {
    const seen = target.seen.get(await realpath(target.path));
    if (!seen) {
      throw new Error(
        `${target.name} exists. Read it before you replace it, or use Edit.`,
      );
    }
    if (seen.hash !== fingerprint(before)) {
      throw new Error(
        `${target.name} has changed since you read it. Read it again.`,
      );
    }
    const [[from, to] = []] = seen.unread;
    if (from) {
      throw new Error(
        `You have not read lines ${from}-${to} of ${target.name}, and Write would drop them. Use Edit, or Read with offset=${from} first.`,
      );
    }
  }
  const base = before ?? emptyDocument();
  const text = base.bom && content.startsWith(BOM) ? content.slice(1) : content;
  const lf = toLf(base.text);
  refuseDamage(target.name, lf, toLf(text));
  refuseCutLines(lf, toLf(text));
  const whole = { start: 0, end: lf.length };
  const splices = lf.includes('\n')
    ? toRawSplices(base.text, lf, [{ ...whole, text: toLf(text) }])
    : [{ ...whole, text }];
  return {
    target,
    before,
    after: await applySplices(base, splices),
    summary: `${before ? 'Replaced' : 'Created'} ${target.name}.`,
  };
}
