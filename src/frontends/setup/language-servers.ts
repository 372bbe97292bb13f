import { realPath } from '../../platform/paths.ts';
import { createSandbox } from '../../platform/sandbox/index.ts';
import { toolProject } from '../../services/code/launcher.ts';
import type { Config } from '../../services/config/index.ts';
import { serverSpecs } from '../../services/lsp/catalogue.ts';
import { describeStatus, ServerPool } from '../../services/lsp/pool.ts';
import type { DoctorCheck } from './doctor.ts';

const NAME = 'lsp';

/** The doctor's line for each language server. Those that the project needs are started, since one may be broken. */
export async function languageServerChecks(
  config: Config,
  cwd: string,
): Promise<DoctorCheck[]> {
  const specs = serverSpecs(config.layers.map(({ settings }) => settings.lsp));
  if (specs.length === 0)
    return [
      { name: NAME, status: 'ok', detail: 'Language servers are turned off.' },
    ];
  const sandbox = createSandbox(config.sandboxOptions());
  const host = { ...config.folders, commandEnv: config.commandEnv(), sandbox };
  const pool = new ServerPool(specs, toolProject(host, realPath(cwd), config));
  try {
    await pool.startNeeded();
    const checks = (await pool.status()).map(
      (one): DoctorCheck => ({
        name: NAME,
        status:
          one.state === 'running' || one.state === 'found' ? 'ok' : 'warn',
        detail: `${one.name} ${describeStatus(one)}`,
      }),
    );
    return checks.length > 0
      ? checks
      : [{ name: NAME, status: 'ok', detail: 'No language server was found.' }];
  } finally {
    await pool.close();
    await sandbox.close();
  }
}
