/**
 * The environment of a sandboxed command: its temp folder, caches and proxy, and
 * the user's settings for git and package managers, without their credentials.
 */
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Environment } from '../host.ts';
import { isInside, realPath, resolvePath } from '../paths.ts';
import { configValues, textOf } from './git.ts';
import { CERTIFICATE_VARIABLES, findInstalled, words } from './home.ts';
import type { SandboxOptions } from './index.ts';

/** Each cache's variable, with its usual place in the home folder on Linux. */
const CACHES = {
  npm_config_cache: '.npm',
  YARN_CACHE_FOLDER: '.cache/yarn',
  PIP_CACHE_DIR: '.cache/pip',
  BUN_INSTALL_CACHE_DIR: '.bun/install/cache',
  UV_CACHE_DIR: '.cache/uv',
  GOCACHE: '.cache/go-build',
  CCACHE_DIR: '.cache/ccache',
  CCACHE_TEMPDIR: '.cache/ccache/tmp',
  ZIG_GLOBAL_CACHE_DIR: '.cache/zig',
  CLANG_MODULE_CACHE_PATH: '.cache/clang/ModuleCache',
  MPLCONFIGDIR: '.config/matplotlib',
};
const PROXY_VARIABLES = `http_proxy https_proxy HTTP_PROXY HTTPS_PROXY
  npm_config_proxy npm_config_https_proxy YARN_HTTP_PROXY YARN_HTTPS_PROXY`;
/** In `~/.config`. */
const COPIED = 'pip/pip.conf uv/uv.toml go/env git/ignore git/attributes';

/** A setting that may hold a credential, or would go round the sandbox's proxy. */
const PRIVATE_SETTING =
  /^\s*(\S*[:._-])?(\w*(auth|token|pass|password|passphrase|secret|header)|key|apikey|proxy|https?[-_]?proxy|helper)"?\s*=/i;
const USER_INFO = /(?<=\bhttps?:\/\/)[^/\s"']*@/gi;
/** Settings that name a file which commands then need. */
const FILE_SETTINGS =
  'cafile cert cainfo sslCAInfo excludesFile attributesFile hooksPath';
const MAX_INCLUDE_DEPTH = 10;

export interface ToolSettings {
  env: Environment;
  /** Files in the home folder that these settings rely on. */
  readable: string[];
}

export function withoutCredentials(text: string): string {
  return text
    .split('\n')
    .filter((line) => !PRIVATE_SETTING.test(line))
    .join('\n')
    .replace(USER_INFO, '');
}

export interface ToolPlaces {
  project: string;
  temp: string;
  /** A folder that commands can only read. */
  control: string;
  /** Without it, commands are told of no proxy. */
  proxyPort?: number;
  /** The folders that the user has opened for writing. */
  writable?: readonly string[];
}

/** Fills the temp folder. */
export async function prepareTools(
  options: SandboxOptions,
  { project, temp, control, proxyPort, writable = [] }: ToolPlaces,
): Promise<ToolSettings> {
  const copies = new Copies(options, join(temp, '.config'));
  const env = {
    ...caches(options, temp, writable),
    ...copies.packageManagers(),
    ...copies.git(control),
    ...copies.maven(proxyPort),
    ...(await copies.certificates()),
    ...(proxyPort && proxyVariables(proxyPort)),
  };
  copies.pnpm(project, writable);
  return { env, readable: copies.readable };
}

/** A cache is private, unless the user has made their own `writable`. */
function caches(
  options: SandboxOptions,
  temp: string,
  writable: readonly string[],
): Environment {
  const cache = join(temp, '.cache');
  mkdirSync(cache);
  for (const [name, path] of findInstalled(options)) {
    mkdirSync(dirname(join(cache, name)), { recursive: true });
    symlinkSync(path, join(cache, name));
  }
  const { home = temp, commandEnv } = options;
  const own = Object.entries(CACHES).map(([name, usual]) => {
    const shared = commandEnv[name] || join(home, usual);
    const isOpen = writable.some((folder) =>
      isInside(folder, realPath(shared)),
    );
    return [name, isOpen ? shared : join(cache, name.toLowerCase())];
  });
  return {
    ...Object.fromEntries(own),
    TMPDIR: temp,
    TMP: temp,
    TEMP: temp,
    XDG_CACHE_HOME: cache,
  };
}

function proxyVariables(port: number): Environment {
  const address = `http://127.0.0.1:${port}`;
  const direct = 'localhost,127.0.0.1,::1,0.0.0.0';
  return {
    ...Object.fromEntries(
      words(PROXY_VARIABLES).map((name) => [name, address]),
    ),
    no_proxy: direct,
    NO_PROXY: direct,
    all_proxy: undefined,
    ALL_PROXY: undefined,
    // npm retries a closed port for over a minute, but takes a proxy's no at once.
    npm_config_noproxy: 'none.invalid',
    // npm's update check would ask for a host that the command does not need.
    npm_config_update_notifier: 'false',
  };
}

/** Writes the user's settings, less their credentials, where commands can read them. */
class Copies {
  readonly readable: string[] = [];
  readonly #home: string;
  readonly #configHome: string;
  readonly #env: Environment;

  constructor(
    private readonly options: SandboxOptions,
    private readonly folder: string,
  ) {
    this.#env = options.commandEnv;
    this.#home = options.home ?? folder;
    this.#configHome = this.#env.XDG_CONFIG_HOME || join(this.#home, '.config');
    mkdirSync(folder);
  }

  packageManagers(): Environment {
    const {
      NPM_CONFIG_USERCONFIG,
      npm_config_userconfig,
      PIP_CONFIG_FILE,
      CARGO_HOME,
    } = this.#env;
    for (const name of words(COPIED))
      this.#copy(join(this.#configHome, name), name);
    const npmrc = this.#copy(
      npm_config_userconfig ||
        NPM_CONFIG_USERCONFIG ||
        join(this.#home, '.npmrc'),
      'npmrc',
    );
    const pip = this.#copy(
      PIP_CONFIG_FILE || join(this.#home, '.pip/pip.conf'),
      'pip.conf',
    );
    // These cannot be moved, so they are read in place if they hold no credential.
    const cargo = CARGO_HOME || join(this.#home, '.cargo');
    for (const path of [
      ...['config.toml', 'config'].map((name) => join(cargo, name)),
      ...['.yarnrc', '.yarnrc.yml'].map((name) => join(this.#home, name)),
    ]) {
      const text = textOf(path);
      if (text && !/token|password|auth|:\/\/[^/\s]*@/i.test(text))
        this.readable.push(path);
    }
    return {
      XDG_CONFIG_HOME: this.folder,
      ...(npmrc && {
        npm_config_userconfig: npmrc,
        NPM_CONFIG_USERCONFIG: npmrc,
      }),
      ...(pip && { PIP_CONFIG_FILE: pip }),
    };
  }

  /** pnpm refuses to go on with another store than the one that `node_modules` came from. */
  pnpm(project: string, writable: readonly string[]): void {
    const modules = join(project, 'node_modules');
    const recorded = /storeDir"?: "?(.+)\/v\d+"?,?$/m.exec(
      textOf(join(modules, '.modules.yaml')),
    )?.[1];
    const usual = join(
      this.#env.PNPM_HOME || join(this.#home, '.local/share/pnpm'),
      'store',
    );
    const isOpen = writable.some((folder) => isInside(folder, realPath(usual)));
    const store = recorded ?? (isOpen ? usual : join(modules, '.pnpm-store'));
    const own = this.#cleaned(join(this.#configHome, 'pnpm/rc'));
    this.#write(
      'pnpm/rc',
      `store-dir=${store}\nstate-dir=${join(this.folder, 'pnpm')}\n${own}`,
    );
  }

  /** The copy is read-only, so that `git config --global` does not seem to work. */
  git(control: string): Environment {
    const { GIT_CONFIG_GLOBAL } = this.#env;
    const files = GIT_CONFIG_GLOBAL
      ? [GIT_CONFIG_GLOBAL]
      : [join(this.#configHome, 'git/config'), join(this.#home, '.gitconfig')];
    const text = files.map((path) => this.#gitText(path, 0)).join('\n');
    // Older gits, and libraries such as libgit2, know only the usual places.
    this.readable.push(
      ...files.filter((path) => this.#gitText(path, 0) === textOf(path)),
    );
    const copy = join(control, 'gitconfig');
    writeFileSync(copy, `${text}\n`);
    return { GIT_CONFIG_GLOBAL: copy };
  }

  /** Maven gets a home folder of its own, with only the mirrors of its settings. */
  maven(proxyPort: number | undefined): Environment {
    const m2 = join(this.#home, '.m2');
    const text = textOf(join(m2, 'settings.xml')).replace(/<!--.*?-->/gs, '');
    const element = (name: string): string =>
      new RegExp(`<${name}>.*?</${name}>`, 's').exec(text)?.[0] ?? '';
    const given = element('localRepository').replace(/<.*?>/g, '').trim();
    const repository =
      given.replace(/\$\{user\.home\}/, () => this.#home) ||
      join(m2, 'repository');
    const isShared = existsSync(repository);
    if (isShared) this.readable.push(repository);
    const proxy = (protocol: string): string =>
      `<proxy><id>${protocol}</id><protocol>${protocol}</protocol><host>127.0.0.1</host><port>${proxyPort}</port></proxy>`;
    const parts = [
      isShared
        ? `<localRepository>${Bun.escapeHTML(repository)}</localRepository>`
        : '',
      element('mirrors'),
      element('profiles').replace(/<properties>.*?<\/properties>/gs, ''),
      element('activeProfiles'),
      proxyPort ? `<proxies>${proxy('http')}${proxy('https')}</proxies>` : '',
    ];
    const settings = `<settings>${parts.join('\n')}</settings>`;
    this.#write('maven/.m2/settings.xml', settings.replace(USER_INFO, ''));
    const option = `-Duser.home=${join(this.folder, 'maven')}`;
    return { MAVEN_OPTS: `${this.#env.MAVEN_OPTS ?? ''} ${option}`.trim() };
  }

  /** Commands trust minicode's `caFile` too, unless they are told otherwise. */
  async certificates(): Promise<Environment> {
    const { caFile } = this.options;
    if (!caFile) return {};
    const { loadAuthorities } = await import('../http/certificates.ts');
    const all = await loadAuthorities(caFile).catch(() => undefined);
    if (!all) return {};
    const bundle = this.#write('authorities.pem', all.join('\n'));
    const names = [...words(CERTIFICATE_VARIABLES), 'NODE_EXTRA_CA_CERTS'];
    return Object.fromEntries(
      names.map((name) => [name, this.#env[name] || bundle]),
    );
  }

  /** An included file is copied too, since it may hold a credential as well. */
  #gitText(path: string, depth: number): string {
    return this.#cleaned(path).replace(/^\s*path\s*=.*$/gim, (line) => {
      const [given] = configValues(line, 'path');
      if (!given || depth >= MAX_INCLUDE_DEPTH) return '';
      const included = resolvePath(given, dirname(path), this.#home);
      // Other sections have a `path` too, which names a program.
      if (!/^\s*\[/m.test(textOf(included)))
        return existsSync(included) ? line : '';
      const name = `git/${Bun.hash(included)}-${basename(included)}`;
      const copy = this.#write(name, this.#gitText(included, depth + 1));
      return `path = ${JSON.stringify(copy)}`;
    });
  }

  #cleaned(path: string): string {
    const text = withoutCredentials(textOf(path));
    for (const value of words(FILE_SETTINGS).flatMap((key) =>
      configValues(text, key),
    )) {
      if (/^[~/]/.test(value))
        this.readable.push(resolvePath(value, '/', this.#home));
    }
    return text;
  }

  #copy(path: string, name: string): string | undefined {
    const text = this.#cleaned(path);
    return text ? this.#write(name, text) : undefined;
  }

  #write(name: string, text: string): string {
    const path = join(this.folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `${text}\n`);
    return path;
  }
}
