import { hasAttachmentsInMemory } from './chat/attachments.ts';
import { leavesNoTrace } from './stored.ts';

const TYPED_INPUT = /^minicode\.(draft|answers|workflow)\./;

/** A page that leaves no trace loses unsent input with its tab, so the browser asks first. */
export function guardUnsentInput(): void {
  if (!leavesNoTrace()) return;
  addEventListener('beforeunload', (event) => {
    const typed = Object.keys(sessionStorage).some((key) =>
      TYPED_INPUT.test(key),
    );
    if (typed || hasAttachmentsInMemory()) event.preventDefault();
  });
}
