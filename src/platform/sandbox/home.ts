/** What stays readable in the closed home folder, and what never is. */
import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { listFolder } from '../find-file.ts';
import { isInside, realPath } from '../paths.ts';
import { selfCommand } from '../self.ts';
import type { SandboxOptions } from './index.ts';

const TOOLCHAINS = `.nvm .volta .fnm .nodenv .n .bun/bin .bun/install .deno/bin
  .yarn .node_modules .npm-global .pyenv .rye .pixi .conda/envs .virtualenvs
  miniconda3 anaconda3 miniforge3 micromamba .rustup .cargo/bin .cargo/registry
  .cargo/git .cargo/env go/bin go/pkg .goenv .gvm .m2/repository .m2/wrapper
  .gradle/caches .gradle/wrapper .gradle/jdks .sdkman .jdks .jenv .ivy2/cache
  .dotnet .nuget/packages .rbenv .rvm .gem .ghcup .stack .cabal/store .opam
  .juliaup .pub-cache .asdf .proto .linuxbrew .nix-profile .tool-versions
  .python-version .node-version .nvmrc .local/bin .local/lib .local/include
  .local/libexec .local/pipx .local/state/fnm_multishells .config/mise
  .local/state/mise Library/Python Library/Java Library/pnpm
  Library/Caches/ms-playwright`;
const TOOLCHAIN_DATA = `uv/python uv/tools pipx pnpm fnm mise virtualenv
  virtualenvs pypoetry gem`;
/** Folders of `~/.cache` that hold installed things, not rebuildable ones. */
const INSTALLED = `ms-playwright puppeteer Cypress node node-gyp deno pypoetry
  huggingface/hub torch pre-commit prisma`;
const SKILLS = '.minicode/skills .claude/skills .agents/skills';
const TOOLCHAIN_VARIABLES = `JAVA_HOME MAVEN_HOME GRADLE_HOME GOROOT GOMODCACHE
  VIRTUAL_ENV CONDA_PREFIX PYENV_ROOT NVM_DIR VOLTA_HOME PNPM_HOME RUSTUP_HOME
  ASDF_DATA_DIR DOTNET_ROOT ANDROID_HOME ANDROID_SDK_ROOT GEM_HOME
  PLAYWRIGHT_BROWSERS_PATH UV_PYTHON_INSTALL_DIR PYTHONPATH NODE_PATH
  LD_LIBRARY_PATH PKG_CONFIG_PATH LOCPATH SSL_CERT_DIR NODE_EXTRA_CA_CERTS
  MINICODE_SKILLS_DIR`;
export const CERTIFICATE_VARIABLES = `SSL_CERT_FILE REQUESTS_CA_BUNDLE PIP_CERT
  CURL_CA_BUNDLE GIT_SSL_CAINFO CARGO_HTTP_CAINFO`;

/** They stay hidden when a folder around them is opened. */
const CREDENTIALS = `.ssh .gnupg .aws .azure .kube .docker .oci .netrc .npmrc
  .pypirc .pgpass .my.cnf .git-credentials .vault-token .password-store
  .minicode .claude .claude.json .codex .gemini .pi .mozilla .bash_history
  .zsh_history .cargo/credentials .cargo/credentials.toml .gem/credentials
  .m2/settings.xml .m2/settings-security.xml .gradle/gradle.properties
  .terraform.d/credentials.tfrc.json .cache/huggingface/token
  .dotnet/corefx/cryptography .local/share/gem/credentials
  .local/share/keyrings .local/share/opencode Library/Keychains Library/Cookies`;
const CONFIG_CREDENTIALS = `gh glab-cli gcloud hub op rclone sops github-copilot
  git/credentials containers/auth.json google-chrome chromium`;
const CREDENTIAL_VARIABLES = `GNUPGHOME KUBECONFIG DOCKER_CONFIG GH_CONFIG_DIR
  AWS_SHARED_CREDENTIALS_FILE GOOGLE_APPLICATION_CREDENTIALS`;
const SYSTEM_CREDENTIALS = '/etc/shadow /etc/gshadow /etc/ssh /run/secrets';

export function words(text: string): string[] {
  return text.split(/\s+/);
}

function under(folder: string | undefined, names: string): string[] {
  return folder ? words(names).map((name) => join(folder, name)) : [];
}

/** This runs before each command, where one listing is quicker than a look at each name. */
function listedUnder(folder: string | undefined, names: string): string[] {
  if (!folder) return [];
  const present = new Set(listFolder(folder));
  return words(names).flatMap((name) =>
    present.has(name.split('/', 1)[0] ?? '') ? join(folder, name) : [],
  );
}

export function existing(paths: readonly (string | undefined)[]): string[] {
  return [...new Set(paths)].filter(
    (path): path is string => !!path && isAbsolute(path) && existsSync(path),
  );
}

/** The credentials that exist by now, as real paths. */
export function findCredentials({
  home,
  commandEnv: env,
}: SandboxOptions): string[] {
  return existing([
    ...listedUnder(home, CREDENTIALS),
    ...listedUnder(home && join(home, '.config'), CONFIG_CREDENTIALS),
    ...listedUnder(env.XDG_CONFIG_HOME, CONFIG_CREDENTIALS),
    ...words(CREDENTIAL_VARIABLES).map((name) => env[name]),
    ...words(SYSTEM_CREDENTIALS),
  ]).map(realPath);
}

/** What no setting opens. */
export function findOwnSecrets({
  dataDir,
  installDir,
  secretPaths,
}: SandboxOptions): string[] {
  return existing([
    dataDir,
    join(installDir, 'config.json'),
    join(installDir, 'data'),
    ...secretPaths,
  ]).map(realPath);
}

/** Each installed thing's name in the cache folder, and where it is. */
export function findInstalled({
  home,
  commandEnv: env,
}: SandboxOptions): [name: string, path: string][] {
  const cache = env.XDG_CACHE_HOME ?? (home && join(home, '.cache'));
  return words(INSTALLED).flatMap((name) =>
    cache && existsSync(join(cache, name)) ? [[name, join(cache, name)]] : [],
  );
}

/** Programs, toolchains and skills, by the names that commands know them by. */
export function findReadable(options: SandboxOptions): string[] {
  const { home, commandEnv: env, installDir, dataDir } = options;
  const named = words(`${TOOLCHAIN_VARIABLES} ${CERTIFICATE_VARIABLES}`);
  return existing([
    ...selfCommand(),
    ...(Bun.isStandaloneExecutable
      ? under(installDir, 'skills plugins vendor')
      : [installDir]),
    ...under(dataDir, 'skills'),
    ...under(home, `${TOOLCHAINS} ${SKILLS}`),
    ...under(
      env.XDG_DATA_HOME ?? (home && join(home, '.local/share')),
      TOOLCHAIN_DATA,
    ),
    ...under(env.CARGO_HOME, 'bin registry git'),
    ...under(env.GOPATH, 'bin pkg'),
    ...under('/run', 'current-system wrappers opengl-driver'),
    ...findInstalled(options).map(([, path]) => path),
    ...named.flatMap((name) => env[name]?.split(':') ?? []),
    ...existing(env.PATH?.split(':') ?? []).flatMap((folder) => [
      folder,
      ...installationsBehind(folder, home),
    ]),
  ]);
}

/** What the programs in a folder on PATH need: their libraries, and what links lead to. */
function installationsBehind(folder: string, home?: string): string[] {
  const own = installationOf(folder, home);
  const isPersonal = home && isInside(home, folder);
  // The system's folders hold thousands of links, and lead to nothing closed.
  if (own || !(isPersonal || folder === '/usr/local/bin'))
    return own ? [own] : [];
  return linksIn(folder).map((link) => {
    const target = realPath(link);
    return (
      packageOf(target, home) ?? installationOf(dirname(target), home) ?? target
    );
  });
}

/** The npm package that a program is in, with the packages installed beside it. */
function packageOf(program: string, home?: string): string | undefined {
  const modules = /^.*?\/node_modules(?=\/)/.exec(program)?.[0];
  const folder = [dirname(program), dirname(dirname(program))].find(
    (one) =>
      existsSync(join(one, 'package.json')) && !existsSync(join(one, '.git')),
  );
  return (
    modules ?? (folder && home && isInside(folder, home) ? undefined : folder)
  );
}

/** The folder above a `bin`, if that is a toolchain and not somebody's work. */
function installationOf(bin: string, home?: string): string | undefined {
  const prefix = dirname(bin);
  if (basename(bin) !== 'bin' || prefix === '/usr/local') return undefined;
  if (home && (isInside(prefix, home) || prefix === join(home, '.local')))
    return undefined;
  const names = listFolder(prefix);
  const hasLibraries = names.some((name) =>
    /^(lib|lib64|libexec|pkg)$/.test(name),
  );
  const isGoWorkspace = names.includes('pkg') && !names.includes('VERSION');
  return hasLibraries && !isGoWorkspace && !names.includes('.git')
    ? prefix
    : undefined;
}

function linksIn(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isSymbolicLink())
      .map(({ name }) => join(folder, name));
  } catch {
    return [];
  }
}
