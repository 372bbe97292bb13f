import type { AssistantMessage } from '../../protocol/message.ts';
import type { ModelRequest } from '../llm/provider.ts';
import { leastTokens } from './tokens.ts';

/** No real window is so small that a cut prompt would count less. */
const LEAST_CREDIBLE_COUNT = 1500;

/**
 * Some servers drop what does not fit, and answer as if all were well. Their
 * count of the prompt gives that away. Returns the window that it suggests.
 */
export function truncatedWindow(
  { system, messages }: Pick<ModelRequest, 'system' | 'messages'>,
  { usage, origin }: AssistantMessage,
  expected: number,
): number | undefined {
  const counted = usage?.input ?? 0;
  if (counted < LEAST_CREDIBLE_COUNT || counted > expected * 0.75)
    return undefined;
  const highest = messages.reduce(
    (most, one) =>
      one.role === 'assistant' &&
      one.origin.host === origin.host &&
      one.origin.model === origin.model
        ? Math.max(most, one.usage?.input ?? 0)
        : most,
    counted,
  );
  const window = 2 ** Math.ceil(Math.log2(highest));
  const least = leastTokens(system, messages);
  return least > counted * 1.25 && expected > window ? window : undefined;
}
