/**
 * Language servers and formatters can run the project's code, through plugins,
 * build scripts and configuration. So they run in a sandbox in which the
 * project is read-only, or where there is none, only in a trusted project.
 */
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Environment, Host } from '../../platform/host.ts';
import { startWatched } from '../../platform/if-killed.ts';
import { isInside } from '../../platform/paths.ts';
import {
  type OnOutput,
  type PipedProcess,
  type StartPiped,
  startPiped,
} from '../../platform/process.ts';
import { makeTempDir } from '../../platform/temp.ts';
import type { Config } from '../config/index.ts';
import type { Program } from './programs.ts';

/** The user must hear of this, and the model can do nothing about it. */
export class NotAllowedError extends Error {}

/** No connection to port 0 can be made. */
const NO_PROXY = 'http://127.0.0.1:0';
/** Outside a sandbox, only these keep a toolchain from downloading what it lacks. */
const OFFLINE: Environment = {
  GOPROXY: 'off',
  GOTOOLCHAIN: 'local',
  CARGO_NET_OFFLINE: 'true',
  RUSTUP_AUTO_INSTALL: '0',
  npm_config_offline: 'true',
  PIP_NO_INDEX: '1',
  UV_OFFLINE: '1',
  PYRIGHT_PYTHON_IGNORE_WARNINGS: '1',
  ...Object.fromEntries(
    ['http_proxy', 'https_proxy', 'HTTP_PROXY', 'HTTPS_PROXY'].map((name) => [
      name,
      NO_PROXY,
    ]),
  ),
};

export interface ToolProject {
  host: Host;
  cwd: string;
  /** Why the project's tools may not run outside a sandbox, if they may not. */
  objection(): string | undefined;
}

/** Starts one program, as often as needed. */
export interface Launcher {
  /** Writable, and removed on `close`. */
  temp: string;
  start(
    args: string[],
    cwd: string,
    onOutput: OnOutput,
    onErrors: OnOutput,
  ): PipedProcess;
  close(): Promise<void>;
}

export function toolProject(
  host: Host,
  cwd: string,
  { policy, project }: Config,
): ToolProject {
  return {
    host,
    cwd,
    objection() {
      if (policy.requireSandbox)
        return 'there is no sandbox here, and the policy requires one';
      if (project.trusted && isInside(project.root, cwd)) return undefined;
      return 'there is no sandbox here, and the project is not trusted. Run "minicode trust" to allow it';
    },
  };
}

/** Why the project's tools may not run here, if they may not. */
export async function obstacleIn({
  host,
  cwd,
  objection,
}: ToolProject): Promise<string | undefined> {
  return (await host.sandbox.kind(cwd)) ? undefined : objection();
}

export async function openLauncher(
  program: Program,
  project: ToolProject,
): Promise<Launcher> {
  const obstacle = await obstacleIn(project);
  if (obstacle) throw new NotAllowedError(obstacle);
  const sandboxed = await project.host.sandbox.kind(project.cwd);
  const { temp, start, close } = sandboxed
    ? await project.host.sandbox.openReadOnly(project.cwd, program.readable)
    : unconfined();
  const env = {
    ...program.env,
    ...OFFLINE,
    CARGO_TARGET_DIR: join(temp, 'target'),
    PYTHONDONTWRITEBYTECODE: '1',
    // A server that is ended leaves its temp files behind.
    TMPDIR: temp,
    TMP: temp,
    TEMP: temp,
  };
  return {
    temp,
    close,
    start: (args, cwd, onOutput, onErrors) =>
      start({ argv: [...program.argv, ...args], cwd, env }, onOutput, onErrors),
  };
}

function unconfined(): {
  temp: string;
  start: StartPiped;
  close(): Promise<void>;
} {
  const temp = makeTempDir('tool');
  return {
    temp,
    start(launch, onOutput, onErrors) {
      const [running, callOff] = startWatched(launch.env, (env) =>
        startPiped({ ...launch, env }, onOutput, onErrors),
      );
      process.once('exit', running.killNow);
      void running.gone.then(() => {
        callOff();
        process.off('exit', running.killNow);
      });
      return running;
    },
    close: () => rm(temp, { recursive: true, force: true, maxRetries: 2 }),
  };
}
