import { existsSync, mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import type { Environment } from '../host.ts';
import { isInside } from '../paths.ts';
import { makeStoredFolder } from '../stored-folder.ts';
import { gitFolders } from './git.ts';
import type { SandboxOptions } from './index.ts';

/** What a backend enforces. All paths are real; the rest is read-only. */
export interface Plan {
  temp: string;
  writable: string[];
  hidden: string[];
  /** Exceptions inside what is hidden. */
  readable: string[];
  /** Read-only exceptions inside what is writable. They need a mount. */
  locked: string[];
}

const CREDENTIALS = `.ssh .gnupg .aws .azure .kube .docker .oci .netrc .npmrc
  .pypirc .pgpass .my.cnf .git-credentials .vault-token .password-store
  .minicode .claude .claude.json .codex .gemini .pi .mozilla .bash_history
  .zsh_history .cargo/credentials .cargo/credentials.toml .gem/credentials
  .terraform.d/credentials.tfrc.json .cache/huggingface/token
  .local/share/keyrings .local/share/opencode Library/Keychains Library/Cookies`;
const CONFIG_CREDENTIALS = `gh glab-cli gcloud hub op rclone sops github-copilot
  git/credentials containers/auth.json google-chrome chromium`;
const CREDENTIAL_VARIABLES = `GNUPGHOME KUBECONFIG DOCKER_CONFIG GH_CONFIG_DIR
  AWS_SHARED_CREDENTIALS_FILE GOOGLE_APPLICATION_CREDENTIALS`;
const SYSTEM_CREDENTIALS = '/etc/shadow /etc/gshadow /etc/ssh /run/secrets';

const CACHE_VARIABLES = `npm_config_cache YARN_CACHE_FOLDER PIP_CACHE_DIR
  BUN_INSTALL_CACHE_DIR UV_CACHE_DIR GOCACHE CCACHE_DIR CCACHE_TEMPDIR
  ZIG_GLOBAL_CACHE_DIR CLANG_MODULE_CACHE_PATH MPLCONFIGDIR`;
/** Folders of `~/.cache` that hold installed things, not rebuildable ones. */
const INSTALLED = `ms-playwright puppeteer Cypress node node-gyp deno pypoetry
  huggingface torch pre-commit prisma`;

function words(text: string): string[] {
  return text.split(/\s+/);
}

function under(folder: string | undefined, names: string): string[] {
  return folder ? words(names).map((name) => join(folder, name)) : [];
}

function real(paths: (string | undefined)[]): string[] {
  const present = paths.flatMap((path) =>
    path && isAbsolute(path) && existsSync(path) ? realpathSync(path) : [],
  );
  return [...new Set(present)];
}

/** The credentials that exist by now. */
export function findHidden({
  home,
  commandEnv: env,
  dataDir,
  installDir,
  secretPaths,
}: SandboxOptions): string[] {
  const hidden = real([
    dataDir,
    join(installDir, 'config.json'),
    ...secretPaths,
    ...under(home, CREDENTIALS),
    ...under(home && join(home, '.config'), CONFIG_CREDENTIALS),
    ...under(env.XDG_CONFIG_HOME, CONFIG_CREDENTIALS),
    ...words(CREDENTIAL_VARIABLES).map((name) => env[name]),
    ...words(SYSTEM_CREDENTIALS),
  ]);
  return hidden.filter(
    (path) => !hidden.some((other) => other !== path && isInside(other, path)),
  );
}

export function makePlan(
  options: SandboxOptions,
  project: string,
  temp: string,
  outputDir: string | undefined,
): Plan {
  const { home, dataDir } = options;
  const git = gitFolders(project);
  // Even `git diff` writes there, so it stays open in a locked repository.
  const lfsIn = (folder: string): string => join(folder, 'lfs');
  if (outputDir) makeStoredFolder(outputDir);
  return {
    temp,
    writable: [...real([project, ...git, temp]), ...git.map(lfsIn)],
    hidden: findHidden(options),
    locked: [],
    readable: real([
      outputDir,
      join(dataDir, 'skills'),
      ...under(home, '.minicode/skills .claude/skills'),
    ]),
  };
}

/** Makes a cache in `temp`, and returns the variables that lead there. */
export function prepareTemp(
  { home, commandEnv }: SandboxOptions,
  temp: string,
): Environment {
  const cache = join(temp, 'cache');
  mkdirSync(cache);
  const usual = commandEnv.XDG_CACHE_HOME ?? (home && join(home, '.cache'));
  for (const name of words(INSTALLED)) {
    const path = usual && join(usual, name);
    if (path && existsSync(path)) symlinkSync(path, join(cache, name));
  }
  const caches = words(CACHE_VARIABLES).map((name) => [
    name,
    join(cache, name.toLowerCase()),
  ]);
  return {
    ...Object.fromEntries(caches),
    TMPDIR: temp,
    TMP: temp,
    TEMP: temp,
    XDG_CACHE_HOME: cache,
  };
}
