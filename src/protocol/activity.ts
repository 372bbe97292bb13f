import type { Delta } from './event.ts';
import { shortCount } from './words.ts';

/** What the model is doing, for the line that shows while it works. */
export function describeDelta(delta: Delta): string {
  switch (delta.kind) {
    case 'text':
      return 'Writing';
    case 'reasoning':
      return 'Thinking';
    case 'call':
      return `Preparing ${delta.name} (${shortCount(delta.size)} characters)`;
    case 'restart':
      return 'Trying again';
    case 'waiting': {
      const { done = 0, total } = delta;
      return total
        ? `Reading the prompt: ${Math.floor((done * 100) / total)}% of ${shortCount(total)}`
        : 'Waiting for the model';
    }
  }
}
