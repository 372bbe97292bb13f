const LABELS: Record<string, string> = {
  ask: 'Ask first',
  auto: 'Auto',
  plan: 'Plan only',
  full: 'Full access',
};

export function modeLabel(mode: string): string {
  return LABELS[mode] ?? mode;
}
