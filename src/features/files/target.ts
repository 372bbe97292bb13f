/** The file or folder that a call names. */
export interface Target {
  /** Absolute. */
  path: string;
  /** As the model wrote it, for messages. */
  name: string;
  /** The session's record: real path to a hash of what the model last saw. */
  seen: Map<string, string>;
}
