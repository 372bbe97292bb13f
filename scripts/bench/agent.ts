import type { Call } from './model.ts';

export interface Launch {
  /** A one-shot run, less the prompt, which is the last argument. */
  argv: string[];
  /** Opens the terminal UI. */
  interactive: string[];
  env?: Record<string, string>;
  /** Configuration files, by their path under HOME. */
  files?: Record<string, string>;
}

/** A coding agent under measurement: minicode or a peer. */
export interface Agent {
  name: string;
  /** Its HOME. Kept between runs, so that its caches are warm. */
  home: string;
  launch(modelUrl: string): Launch;
  /** The call with which a model makes this agent run `command`. */
  shellCall(command: string): Call;
  /** Ends what its runs have left in the background. */
  stop?(): void;
}

export function minicode(
  executable: string,
  home: string,
  flags: readonly string[] = [],
): Agent {
  return {
    name: 'minicode',
    home,
    launch: (modelUrl) => ({
      argv: [executable, ...flags, '-p'],
      interactive: [executable],
      env: {
        MINICODE_BASE_URL: modelUrl,
        MINICODE_MODEL: 'scripted',
        MINICODE_HOME: home,
      },
    }),
    shellCall: (command) => ({ name: 'Bash', input: { command } }),
  };
}
