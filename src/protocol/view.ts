export interface ChecklistItem {
  text: string;
  status: 'pending' | 'in_progress' | 'completed';
}

/** What a tool shows a person. Every front end can draw each kind. */
export type View =
  | { kind: 'text'; text: string }
  /** `patch` is the hunks of a unified diff, without file headers. */
  | { kind: 'diff'; path: string; patch: string }
  | { kind: 'terminal'; command: string; output: string; exitCode?: number }
  | { kind: 'checklist'; items: ChecklistItem[] };
