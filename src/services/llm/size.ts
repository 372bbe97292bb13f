import type { Endpoint } from './provider.ts';

/** Models up to this many parameters seldom write a usable tool call. */
const MAX_SMALL = 3.9e9;

/** As in `granite-3.3-2b` or `smollm2:360m`, but not the active part in `30B-A3B`. */
const SIZE = /(?<![a-z\d.])(?:(\d+(?:\.\d+)?)b|(\d{3})m)(?![a-z\d])/i;

type SizeSettings = Pick<Partial<Endpoint>, 'smallModel' | 'toolCalls'>;

/** Undefined if neither a setting nor the number of parameters says. */
export function isSmall(
  { smallModel, toolCalls }: SizeSettings,
  parameters: number | undefined,
): boolean | undefined {
  if (smallModel !== undefined) return smallModel;
  if (toolCalls === 'native') return false;
  return parameters ? parameters <= MAX_SMALL : undefined;
}

export function sizeInName(name: string): number | undefined {
  const [, billions, millions] = SIZE.exec(name) ?? [];
  return Number(billions) * 1e9 || Number(millions) * 1e6 || undefined;
}
