import type { Config } from '../../services/config/index.ts';

export async function runWizard(
  _config: Config,
): Promise<'saved' | 'demo' | 'cancelled'> {
  return 'cancelled';
}
