import type { CallItem } from '../../../protocol/transcript.ts';
import { viewText } from '../../../protocol/view.ts';

/** What an export shows of a call: its view, unless the output says more. */
export function callBody({ view, output, status }: CallItem): {
  text: string;
  isDiff: boolean;
} {
  if (view?.kind === 'terminal')
    return { text: viewText({ ...view, output }), isDiff: false };
  if (!view || view.kind === 'text' || status === 'failed')
    return { text: output.trimEnd(), isDiff: false };
  return { text: viewText(view), isDiff: view.kind === 'diff' };
}

/** Empty for a call that went well. */
export function callRemark({ status }: CallItem): string {
  if (status === 'done') return '';
  return status === 'failed' ? 'failed' : 'no result';
}
