import { localModelFiles, Models } from '../../app/models.ts';
import { findBrowser } from '../../platform/browser.ts';
import { messageOf } from '../../platform/errors.ts';
import { locateFolders } from '../../platform/folders.ts';
import type { Environment } from '../../platform/host.ts';
import { createHttpClient } from '../../platform/http.ts';
import { realPath } from '../../platform/paths.ts';
import { findRipgrep } from '../../platform/ripgrep.ts';
import { chooseShell } from '../../platform/shell.ts';
import type { Language } from '../../protocol/language.ts';
import type { Finding } from '../../services/config/finding.ts';
import { Config, loadConfig } from '../../services/config/index.ts';
import { needsKey } from '../../services/config/missing.ts';
import { Project } from '../../services/config/project.ts';
import { shownAddress } from '../../services/llm/address.ts';
import {
  NO_TOOL_CALL,
  prove,
  proveLocal,
  windowWarning,
} from '../../services/llm/proof.ts';
import { createRedactor } from '../../services/secrets/redact.ts';
import { setupFindings } from './findings.ts';
import { languageServerChecks } from './language-servers.ts';
import { describeSandbox } from './sandbox.ts';
import { listSettings, type Setting } from './sources.ts';

export interface DoctorCheck {
  name: string;
  status: 'ok' | 'warn' | 'fail';
  detail: string;
}

export interface DoctorReport {
  ok: boolean;
  checks: DoctorCheck[];
  settings: Setting[];
  /** What became of the user's instructions, skills, agents, hooks and MCP servers. */
  setup: Finding[];
  cwd: string;
}

/** Long enough for a local server to load its model. */
const PROOF_LIMIT_MS = 180_000;

export async function examine(
  env: Environment,
  cwd: string,
): Promise<{ report: DoctorReport; language: Language }> {
  const checks: DoctorCheck[] = [];
  const config = await loadConfig({}, { env, cwd }).catch((error) => {
    checks.push(check('config', 'fail', messageOf(error)));
    const folders = locateFolders(env);
    return new Config(folders, new Project(realPath(cwd), folders), env, []);
  });
  const loaded = checks.length === 0;
  checks.push(...(await machineChecks(config, cwd)));
  if (loaded)
    checks.push(
      ...(await orFail('lsp', () => languageServerChecks(config, cwd))),
      ...(await orFail('model', () =>
        localModelFiles(config).length > 0
          ? localChecks(config, cwd)
          : modelChecks(config),
      )),
    );
  const setup = loaded
    ? await setupFindings(config, cwd).catch((error) => {
        checks.push(check('set-up', 'warn', messageOf(error)));
        return [];
      })
    : [];
  const report = createRedactor(config.secrets())({
    ok: checks.every(({ status }) => status !== 'fail'),
    checks,
    // Hooks are listed with the set-up, one by one.
    settings: listSettings(config.layers).filter(
      ({ key }) => !key.startsWith('hooks.'),
    ),
    setup,
    cwd: realPath(cwd),
  });
  return { report, language: config.language() };
}

async function machineChecks(
  config: Config,
  cwd: string,
): Promise<DoctorCheck[]> {
  const { dataDir, vault, writable, installDir } = config.folders;
  const search = { env: config.env, cwd };
  const shell = config.get((all) => all.shell);
  return [
    writable
      ? check('data folder', 'ok', vault ? `${vault} (a vault)` : dataDir)
      : check(
          'data folder',
          'warn',
          config.folders.needsVault
            ? 'Nothing is kept until there is a vault. Set MINICODE_PASSPHRASE, or start minicode in a terminal.'
            : `${vault ?? dataDir} cannot be written, so nothing is kept. Set MINICODE_HOME.`,
        ),
    trustCheck(config.project),
    ...(config.policy.path ? [check('policy', 'ok', config.policy.path)] : []),
    ...(await orFail('shell', async () => [
      check('shell', 'ok', chooseShell(search, shell).path),
    ])),
    found(
      'ripgrep',
      findRipgrep(installDir),
      'fail',
      'Missing. Unpack the whole minicode folder again.',
    ),
    ...(await orFail('sandbox', async () => [
      { name: 'sandbox', ...(await describeSandbox(config, cwd)) },
    ])),
    found(
      'browser',
      findBrowser(search),
      'warn',
      'No Chrome, Edge or Chromium was found.',
    ),
  ];
}

function trustCheck(project: Project): DoctorCheck {
  const untrusted = project.awaitingTrust().join(', ');
  if (untrusted) {
    return check(
      'project',
      'warn',
      `Not trusted: ${untrusted}. Read it, then run "minicode trust".`,
    );
  }
  const state = project.trusted ? 'trusted' : 'nothing to trust';
  return check('project', 'ok', `${project.root} (${state})`);
}

async function localChecks(
  config: Config,
  cwd: string,
): Promise<DoctorCheck[]> {
  const models = new Models(config, createHttpClient({ env: config.env }));
  try {
    const model = await models.choose(cwd);
    const { name, contextWindow } = model;
    const signal = AbortSignal.timeout(PROOF_LIMIT_MS);
    const { speed, warnings } = await proveLocal(model, signal);
    const warning = windowWarning(contextWindow, undefined);
    return [
      check('model', 'ok', `${name} in models/ replies`),
      ...(speed ? [check('speed', 'ok', speed)] : []),
      ...warnings.map((text) => check('speed', 'warn', text)),
      check(
        'window',
        warning ? 'warn' : 'ok',
        warning ?? `${contextWindow} tokens`,
      ),
    ];
  } finally {
    await models.close();
  }
}

async function modelChecks(config: Config): Promise<DoctorCheck[]> {
  const endpoint = config.endpoint();
  const where = `${endpoint.model} at ${shownAddress(endpoint.baseUrl)}`;
  if (needsKey(config))
    throw new Error(`No key for ${where}. Run "minicode setup".`);
  const http = createHttpClient(config.httpOptions());
  const signal = AbortSignal.timeout(PROOF_LIMIT_MS);
  const {
    toolCalls,
    window: stated,
    speed,
  } = await prove(endpoint, http, { signal });
  const window = stated ?? endpoint.contextWindow;
  const warning = windowWarning(window, endpoint.preset);
  const switched = toolCalls === 'text' && endpoint.toolCalls !== 'text';
  return [
    check('model', 'ok', `${where} replies`),
    switched
      ? check('tool calls', 'warn', 'Only in text. Set "toolCalls" to "text".')
      : found('tool calls', toolCalls, 'fail', NO_TOOL_CALL),
    check('window', warning ? 'warn' : 'ok', warning ?? `${window} tokens`),
    ...(speed ? [check('speed', 'ok', speed)] : []),
  ];
}

function check(
  name: string,
  status: DoctorCheck['status'],
  detail: string,
): DoctorCheck {
  return { name, status, detail };
}

function found(
  name: string,
  value: string | undefined,
  otherwise: DoctorCheck['status'],
  advice: string,
): DoctorCheck {
  return value ? check(name, 'ok', value) : check(name, otherwise, advice);
}

function orFail(
  name: string,
  run: () => Promise<DoctorCheck[]>,
): Promise<DoctorCheck[]> {
  return run().catch((error) => {
    const message = messageOf(error).replace(
      /https?:\/\/\S*[@?]\S*/gi,
      shownAddress,
    );
    return [check(name, 'fail', message)];
  });
}
