import type { Sandbox } from './sandbox/index.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

/** What features may know of the machine. They never read `process.env`. */
export interface Host {
  /** For child processes: the user's variables, less minicode's keys. */
  commandEnv: Environment;
  /** The user's home folder, if there is one. */
  home: string | undefined;
  /** The folder that holds `vendor/`: the green folder, or the checkout. */
  installDir: string;
  dataDir: string;
  sandbox: Sandbox;
  /** The encoding that the user gave for files that are not UTF-8. */
  encoding?: string;
}
