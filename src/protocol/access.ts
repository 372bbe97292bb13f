/** What a tool call will touch. Permissions and scheduling both go by it. */
export type Access =
  /** `path` is absolute. */
  | { kind: 'read' | 'write'; path: string }
  | {
      kind: 'run';
      command: string;
      dialect: 'posix' | 'powershell' | 'cmd';
      /** The model asks to run it outside the sandbox. */
      unsandboxed?: boolean;
      /** In a sandbox, it will get one that lets it change nothing. */
      readOnlySandbox?: boolean;
      /** The running command that `command` is typed into, which need be no shell. */
      typedInto?: string;
    }
  /** `isOwnServer`: the address leads to a sandboxed command of this session. */
  | { kind: 'reach'; url: string; isOwnServer?: boolean }
  /** A sandboxed command needs more. `via` is the host name that led to it. */
  | { kind: 'open'; opening: Opening; via?: string }
  | { kind: 'opaque' };

/** Something more that sandboxed commands may use. A `project` is for the file tools too. */
export interface Opening {
  type: 'host' | 'port' | 'read' | 'write' | 'project';
  /** A host's name or pattern, a port of the host's loopback, or a real path. */
  value: string;
}
