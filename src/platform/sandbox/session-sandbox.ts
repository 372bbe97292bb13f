import type { Socket } from 'node:net';
import { dirname, join } from 'node:path';
import { messageOf } from '../errors.ts';
import { freePort } from '../free-port.ts';
import type { Environment } from '../host.ts';
import { findProgram } from '../program.ts';
import { makeStoredFolder } from '../stored-folder.ts';
import { type Backend, backends, helperArgv } from './backends.ts';
import { makeBaseFolder } from './base-folder.ts';
import { type GitResult, writeGitScript } from './git-relay.ts';
import { Helper, startHelper } from './helper.ts';
import type {
  Approver,
  EntryOptions,
  PathStatus,
  SandboxOptions,
  SandboxReport,
  SandboxScope,
  StartProcess,
} from './index.ts';
import { MacPorts } from './mac-ports.ts';
import type { Network } from './network.ts';
import { valuesOf } from './openings.ts';
import {
  isCovered,
  isWithin,
  type PathRule,
  type Plan,
  ruleAt,
} from './plan.ts';
import { Planner, signatureOf } from './planner.ts';
import { prepareTools } from './tool-settings.ts';
import { Watcher } from './watcher.ts';

/** A command line that the script called `git` does not catch, or that macOS, which has none, needs. */
const NAMES_GIT =
  process.platform === 'linux'
    ? /\/bin\/git["']?\s/
    : /(?<![\w.-])git(-[a-z-]+)?["']?\s/;

interface Container {
  helper: Helper;
  /** Of the plan that it was started with. */
  signature: string;
}

/**
 * One session's sandbox. A container's confinement cannot change, so when the
 * plan does, later commands get a new container. The old one ends once it is
 * empty, and until then its servers can be reached from the new one.
 */
export class SessionSandbox {
  readonly #base = makeBaseFolder();
  readonly #planner: Planner;
  readonly #watcher: Watcher;
  readonly #git: string | undefined;
  readonly #bridge: string;
  readonly #proxyPort = freePort();
  readonly #env: Promise<Environment>;
  readonly #helpers = new Set<Helper>();
  readonly #current = new Map<string, Promise<Container>>();
  #network: Promise<Network> | undefined;
  /** The first that started. No later container may be weaker. */
  #backend: Backend | undefined;
  #rules: readonly PathRule[] = [];
  #macPorts: MacPorts | undefined;
  #isClosed = false;

  constructor(
    private readonly options: SandboxOptions,
    private readonly scope: SandboxScope,
  ) {
    const { cwd, outputDir, openings = [], scripts = [] } = scope;
    if (outputDir) makeStoredFolder(outputDir);
    const planner = new Planner(
      options,
      this.#base.path,
      cwd,
      openings,
      outputDir,
    );
    this.#planner = planner;
    this.#git = findProgram('git', { env: options.commandEnv, cwd });
    this.#watcher = new Watcher(planner, {
      git: this.#git,
      scripts,
      keepIn: outputDir,
    });
    this.#bridge = join(planner.control, 'bridge');
    if (this.#git && process.platform === 'linux')
      writeGitScript(join(planner.control, 'bin'), this.#git, {
        bridge: this.#bridge,
        temp: planner.temp,
      });
    this.#env = prepareTools(options, {
      project: cwd,
      temp: planner.temp,
      control: planner.control,
      proxyPort: this.#proxyPort,
      writable: valuesOf(openings, 'write'),
    }).then(({ env, readable }) => {
      planner.allowReading(readable);
      return env;
    });
    process.prependListener('exit', this.#killNow);
  }

  async backend(): Promise<Backend> {
    return this.#backend ?? (await this.#helperFor('commands')).backend;
  }

  async enter({ command = '', detached }: EntryOptions): Promise<StartProcess> {
    const { mechanism } = await this.backend();
    const needsGit = mechanism !== 'landlock' && NAMES_GIT.test(command);
    const helper = await this.#helperFor(needsGit ? 'git' : 'commands');
    const env = { ...(await this.#env), ...this.#fallbacks(helper) };
    const relaysGit = mechanism === 'mounts' && !needsGit;
    const bin = join(this.#planner.control, 'bin');
    return (launch, onOutput) => {
      const PATH =
        relaysGit && launch.env.PATH
          ? `${bin}:${launch.env.PATH}`
          : launch.env.PATH;
      const running = helper.start(
        { ...launch, env: { ...launch.env, ...env, PATH } },
        onOutput,
      );
      void this.#watcher.watch(helper, running.exited, detached);
      return running;
    };
  }

  async attend(approver: Approver): Promise<() => Promise<void>> {
    return (await this.#openNetwork()).attend(approver);
  }

  async serves(port: number): Promise<boolean> {
    return (await this.#network)?.serves(port) ?? false;
  }

  /** How the latest command saw this real path. */
  statusOf(path: string): PathStatus {
    const rule = ruleAt(this.#rules, path);
    if (isWithin(this.#base.path, path) && rule?.access !== 'write')
      return { status: 'guarded' };
    if (isCovered(this.#rules, path)) {
      if (this.#planner.isSecret(path)) return { status: 'secret' };
      return { status: rule?.access === 'scratch' ? 'private' : 'hidden' };
    }
    if (rule?.access === 'write') return { status: 'writable' };
    return this.#watcher.guards(path)
      ? { status: 'guarded' }
      : { status: 'read-only', within: rule?.path };
  }

  async withholds(port: number): Promise<boolean> {
    return (await this.#network)?.withholds(port) ?? false;
  }

  async report(): Promise<SandboxReport> {
    const network = await (await this.#network)?.takeReport();
    return {
      blocked: [],
      unforwarded: [],
      triedToLeave: false,
      ...network,
      ...this.#watcher.takeFindings(),
    };
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.allSettled(this.#current.values());
    const helpers = [...this.#helpers];
    this.#killNow();
    await Promise.all(helpers.map(({ ended }) => ended));
    (await this.#network)?.close();
    process.off('exit', this.#killNow);
    this.#base.remove();
  }

  readonly #killNow = (): void => {
    for (const helper of this.#helpers) helper.killNow();
    this.#watcher.check();
  };

  /** Java and Apple's `xcrun`, behind its `git` and `make`, take no notice of TMPDIR. */
  #fallbacks({ plan, backend }: Helper): Environment {
    const { temp } = this.#planner;
    const given = this.options.commandEnv.JAVA_TOOL_OPTIONS ?? '';
    const java = `${given} -Djava.io.tmpdir="${temp}"`.trim();
    if (backend.mechanism === 'seatbelt')
      return {
        // Seatbelt does not take an IPv4 address in IPv6's form for localhost.
        JAVA_TOOL_OPTIONS: `${java} -Djava.net.preferIPv4Stack=true`,
        // The user's own stays closed, since it says which programs run.
        xcrun_db: join(temp, 'xcrun_db'),
      };
    const access = ruleAt(plan.rules, '/tmp')?.access;
    return access === 'write' || access === 'scratch'
      ? {}
      : { JAVA_TOOL_OPTIONS: java };
  }

  /** One at a time, so that commands that start together share a container. */
  async #helperFor(purpose: 'commands' | 'git'): Promise<Helper> {
    const earlier = this.#current.get(purpose)?.catch(() => undefined);
    const next = Promise.resolve(earlier).then((container) =>
      this.#refresh(purpose, container),
    );
    this.#current.set(purpose, next);
    const { helper } = await next;
    (await this.#openNetwork()).update();
    if (purpose === 'commands') this.#rules = helper.plan.rules;
    return helper;
  }

  async #refresh(
    purpose: 'commands' | 'git',
    earlier: Container | undefined,
  ): Promise<Container> {
    await this.#env;
    if (this.#isClosed) throw new Error('The sandbox has ended.');
    this.#planner.allowReading(this.scope.readable ?? []);
    const guarded = this.#watcher.prepare(purpose === 'commands');
    const ports = valuesOf(this.scope.openings ?? [], 'port')
      .map(Number)
      .filter((port) => !this.scope.forbids?.('localhost', port));
    const rulesFor = ({ mechanism }: Backend): PathRule[] =>
      this.#planner.rules(purpose, mechanism, guarded);
    const loopback = await this.#loopback();
    // Only Seatbelt has the ports in its confinement.
    const signature = (backend: Backend, rules: PathRule[]): string =>
      signatureOf(rules) +
      (backend.mechanism === 'seatbelt' ? `${ports} ${loopback?.closed}` : '');
    if (earlier?.helper.alive) {
      const { helper } = earlier;
      if (
        earlier.signature ===
        signature(helper.backend, rulesFor(helper.backend))
      )
        return earlier;
      helper.onIdle = () => helper.killNow();
      if (helper.idle) helper.killNow();
    }
    const candidates = this.#backend
      ? [this.#backend]
      : backends(this.options, this.scope.cwd);
    const starting = startHelper(candidates, (backend) => {
      const plan = {
        rules: rulesFor(backend),
        bridge: this.#bridge,
        proxyPort: this.#proxyPort,
        loopback,
      };
      return new Helper(backend, plan, this.#base.path, ports);
    });
    // The network's code loads while the helper starts.
    const [helper, network] = await Promise.all([
      starting,
      this.#openNetwork(),
    ]);
    this.#backend = helper.backend;
    this.#helpers.add(helper);
    void helper.ended.then(() => this.#helpers.delete(helper));
    this.#watcher.add(helper);
    await network.add(helper);
    return { helper, signature: signature(helper.backend, helper.plan.rules) };
  }

  async #loopback(): Promise<Plan['loopback']> {
    if (process.platform !== 'darwin') return undefined;
    this.#macPorts ??= new MacPorts(`TMPDIR=${this.#planner.temp}`);
    const inUse = await this.#macPorts.inUseOutside();
    return (
      inUse && {
        closed: inUse.filter((port) => port !== this.#proxyPort),
        reserved: (await this.scope.reservedPorts?.()) ?? [],
        canary: freePort(),
      }
    );
  }

  #openNetwork(): Promise<Network> {
    this.#network ??= import('./network.ts').then(async ({ Network }) => {
      const network = new Network(this.options, this.scope, this.#proxyPort);
      network.onGit = async (socket, client) => {
        const result = await this.#runGit(socket, client).catch((error) => ({
          code: 128,
          message: messageOf(error),
        }));
        client.end(JSON.stringify(result));
      };
      await network.open(this.#bridge);
      return network;
    });
    return this.#network;
  }

  /** Runs git for the script that waits at `socket`, and fails it if its change had to be undone. */
  async #runGit(socket: string, client: Socket): Promise<GitResult> {
    if (dirname(socket) !== this.#planner.temp)
      throw new Error('That is no socket of git.');
    const helper = await this.#helperFor('git');
    const argv = helperArgv('run-git', { socket, git: this.#git });
    const said: Uint8Array[] = [];
    const running = helper.start(
      { argv, cwd: '/', env: {} },
      (chunk) => said.length < 10 && said.push(chunk),
    );
    const stop = (): void => void running.kill();
    client.on('end', stop).on('close', stop).resume();
    const undone = await this.#watcher.watch(helper, running.exited);
    client.off('end', stop).off('close', stop);
    const { code } = await running.exited;
    if (undone.length === 0)
      return { code, message: Buffer.concat(said).toString().trim() };
    return {
      code: code || 1,
      message: `The sandbox undid the change to ${undone.join(', ')}, which could run code later.`,
    };
  }
}
