export const MODES = ['ask', 'auto', 'plan', 'full'] as const;
export type Mode = (typeof MODES)[number];
