/** Something that a command does beyond what its name suggests. */
export interface Hazard {
  /**
   * `destructive` asks in every mode but `full`. `escalation` is an option that
   * makes a usually harmless program write or run things.
   */
  kind: 'destructive' | 'escalation';
  /** For a person, such as "removes files recursively". */
  reason: string;
  /** A rule covers the hazard only if its pattern has each of these words. */
  words: string[];
}

/** One simple command, wherever it stands in the line. */
export interface CommandPart {
  /** Its unquoted words, joined by single spaces. Allow rules match this. */
  text: string;
  /**
   * `text` and its other spellings, for deny and ask rules: without variable
   * assignments, the program's folder, wrappers or git's own options.
   */
  spellings: string[];
  /** Changes nothing, runs nothing else, and reads only the named paths. */
  readOnly: boolean;
  hazards: Hazard[];
  /** For a plain `rm` whose arguments are all known: the real paths that it removes. */
  removes?: string[];
  /** A pattern that allows this and its like, such as `npm test *`. */
  pattern: string;
}

export interface CommandAnalysis {
  parts: CommandPart[];
  /**
   * Every path that the line names or by default reads: absolute, after `cd`,
   * `~` and globs, with symlinks resolved. No harmless devices.
   */
  named: string[];
  /** Those of `named` that read-only parts and `<` read. */
  reads: string[];
  /** Files that redirections write, in the same form. */
  writes: string[];
  /** Why the line may do more than `parts` say, if it may. */
  unclear?: string;
  /** Some program that it runs cannot be named: a syntax error, `$cmd`, `eval "$x"`. */
  hidesPrograms: boolean;
  /** What it would wipe, if it is one that is never run. */
  catastrophe?: string;
}
