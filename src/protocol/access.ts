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
    }
  | { kind: 'reach'; url: string }
  | { kind: 'opaque' };
