/** The ways to work on a prompt. The first is the default. */
export const STRATEGIES = ['react', 'simple', 'plan-act'] as const;
