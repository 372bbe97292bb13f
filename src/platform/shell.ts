import { basename, dirname, isAbsolute, join } from 'node:path';
import type { Environment } from './host.ts';
import type { Launch } from './process.ts';
import {
  findProgram,
  isProgram,
  type ProgramSearch,
  windowsVariable,
} from './program.ts';

export const WINDOWS_POWERSHELL = 'Windows PowerShell 5';

export interface Shell {
  /** Absolute. */
  path: string;
  /** As a person would call it, such as `bash` or `Git Bash`. */
  name: string;
  dialect: 'posix' | 'powershell' | 'cmd';
  platform: NodeJS.Platform;
}

/** Throws if the configured shell is absent, or the machine has none. */
export function chooseShell(search: ProgramSearch, configured?: string): Shell {
  const platform = search.platform ?? process.platform;
  if (configured) return describe(findConfigured(configured, search), platform);
  const path =
    platform === 'win32' ? findWindowsShell(search) : findPosixShell(search);
  if (path) return describe(path, platform);
  throw new Error('No shell was found. Set "shell" in config.json to a path.');
}

function findConfigured(shell: string, search: ProgramSearch): string {
  if (isAbsolute(shell) && isProgram(shell)) return shell;
  const windows = (search.platform ?? process.platform) === 'win32';
  const path =
    windows && /^bash(\.exe)?$/i.test(shell)
      ? findGitBash(search)
      : findProgram(shell, search);
  if (path && shell === basename(shell)) return path;
  throw new Error(
    `The configured shell "${shell}" was not found. Set "shell" in config.json to an absolute path, or to a name on PATH.`,
  );
}

function findPosixShell(search: ProgramSearch): string | undefined {
  return (
    findProgram('bash', search) ??
    ['/bin/bash'].find(isProgram) ??
    findProgram('sh', search) ??
    ['/bin/sh'].find(isProgram)
  );
}

function findWindowsShell(search: ProgramSearch): string | undefined {
  const system = (path: string): string | undefined =>
    findUnder(search.env, 'SystemRoot', `System32/${path}`);
  return (
    findGitBash(search) ??
    findProgram('pwsh.exe', search) ??
    system('WindowsPowerShell/v1.0/powershell.exe') ??
    system('cmd.exe')
  );
}

/** Goes by where Git is: the `bash.exe` on PATH is often the stub of WSL. */
function findGitBash(search: ProgramSearch): string | undefined {
  const git = findProgram('git.exe', search);
  // Git's `cmd` and `bin` are one level below its root, `mingw64/bin` two.
  const roots = git ? ['..', '../..'].map((up) => join(dirname(git), up)) : [];
  return (
    roots.map((root) => join(root, 'bin/bash.exe')).find(isProgram) ??
    findUnder(search.env, 'ProgramFiles', 'Git/bin/bash.exe') ??
    findUnder(search.env, 'ProgramFiles(x86)', 'Git/bin/bash.exe') ??
    findUnder(search.env, 'LOCALAPPDATA', 'Programs/Git/bin/bash.exe')
  );
}

function findUnder(
  env: Environment,
  variable: string,
  file: string,
): string | undefined {
  const root = windowsVariable(env, variable);
  if (!root || !isAbsolute(root)) return undefined;
  return [join(root, file)].find(isProgram);
}

function describe(path: string, platform: NodeJS.Platform): Shell {
  const name = basename(path.toLowerCase(), '.exe');
  if (name === 'cmd') return { path, platform, name, dialect: 'cmd' };
  if (name === 'pwsh' || name === 'powershell') {
    const edition = name === 'pwsh' ? 'PowerShell' : WINDOWS_POWERSHELL;
    return { path, platform, name: edition, dialect: 'powershell' };
  }
  const gitBash = platform === 'win32' && name === 'bash';
  return {
    path,
    platform,
    name: gitBash ? 'Git Bash' : name,
    dialect: 'posix',
  };
}

/** A line has 8,191, of which the wrapper takes some. */
const MAX_CMD_CHARS = 8100;

/** Keeps programs from waiting for a person. An editor fails at once. */
const UNATTENDED = {
  TERM: 'dumb',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  EDITOR: 'false',
  VISUAL: 'false',
  // Accepts the message that Git proposes, so `rebase --continue` works.
  GIT_EDITOR: 'true',
  GIT_SEQUENCE_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
  GCM_INTERACTIVE: 'never',
};

/** How to make `shell` run `command`, with errors and output in one stream. */
export function shellLaunch(
  shell: Shell,
  command: string,
  { cwd, env, attended }: { cwd: string; env: Environment; attended?: boolean },
): Launch {
  // Even a person's command has no pager, so that the model sees all its output.
  const { PAGER, GIT_PAGER } = UNATTENDED;
  const launch = {
    cwd,
    env: { ...env, ...(attended ? { PAGER, GIT_PAGER } : UNATTENDED) },
  };
  if (shell.dialect === 'posix' && shell.platform === 'linux') {
    // Here `startProcess` itself gives both streams one pipe.
    return { ...launch, argv: [shell.path, '-c', command] };
  }
  if (shell.dialect === 'cmd' && /[\r\n]/.test(command.trim())) {
    throw new Error('cmd runs only one line. Join the commands with &&.');
  }
  if (shell.dialect === 'cmd' && command.trim().length > MAX_CMD_CHARS) {
    throw new Error(
      `cmd takes at most ${MAX_CMD_CHARS} characters. Write a script and run that.`,
    );
  }
  return {
    cwd,
    // In a variable, the command escapes each shell's own rules of quoting.
    env: { ...launch.env, MINICODE_COMMAND: command.trim() },
    argv: [shell.path, ...evaluatingArguments(shell)],
    verbatim: shell.dialect === 'cmd',
  };
}

/** Left alone, PowerShell loses the exit code of the last program. */
const POWERSHELL_ENDING =
  'if (-not $?) { $Host.SetShouldExit($(if ($LASTEXITCODE) { $LASTEXITCODE } else { 1 })) }';
/** A table is held back for 300 ms to size its columns, and `exit` or `throw` would drop it. */
const POWERSHELL_FLUSH =
  "if (-not $minicodeEnded) { Start-Sleep -Milliseconds 350; '' }";
const POWERSHELL_SCRIPT = [
  "$ProgressPreference = 'SilentlyContinue'",
  '[Console]::OutputEncoding = [Text.UTF8Encoding]::new($false)',
  `try { Invoke-Expression ($env:MINICODE_COMMAND + [char]10 + '${POWERSHELL_ENDING}'); $minicodeEnded = $true } finally { ${POWERSHELL_FLUSH} }`,
].join('; ');

function evaluatingArguments({ dialect, path }: Shell): string[] {
  switch (dialect) {
    case 'posix':
      return ['-c', 'exec 2>&1; eval "$MINICODE_COMMAND"'];
    case 'powershell':
      // By default Windows runs no script, and `npm` is one.
      return [
        ...['-NoProfile', '-NonInteractive', '-ExecutionPolicy', 'Bypass'],
        ...['-Command', POWERSHELL_SCRIPT],
      ];
    case 'cmd':
      // The outer cmd joins the streams, and expands `!…!` after parsing.
      return [`/d /v:on /s /c ""${path}" /d /s /c "!MINICODE_COMMAND!" 2>&1"`];
  }
}
