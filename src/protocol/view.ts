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

const MARKS = { pending: '[ ]', in_progress: '[>]', completed: '[x]' };

/** A view for a front end that has only plain text. */
export function viewText(view: View): string {
  switch (view.kind) {
    case 'text':
      return view.text;
    case 'diff':
      return `--- a/${view.path}\n+++ b/${view.path}\n${view.patch.replace(/\n$/, '')}`;
    case 'terminal':
      return `$ ${view.command}\n${view.output}`.trimEnd();
    case 'checklist':
      return view.items
        .map(({ status, text }) => `${MARKS[status]} ${text}`)
        .join('\n');
  }
}
