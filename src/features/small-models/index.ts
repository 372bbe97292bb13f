/**
 * Gets work out of a model that is too small to call tools well. It is shown
 * the evidence at once and writes plain Markdown, from which the calls are
 * made. They then take the same pipeline as any other call.
 *
 * - format.ts tells the model how to write; plain.ts shows it the history so.
 * - evidence.ts gathers what it needs to see, which suspects.ts finds in the
 *   project, and passages.ts in the knowledge base.
 * - new-files.ts knows which files a prompt asks to have made.
 * - ask.ts stops a reply once it has acted; actions.ts makes calls of it.
 * - merge.ts and fragment.ts put a code block into its file.
 */
import type { Extension } from '../../agent/extension.ts';
import type { Session } from '../../agent/session.ts';

/** These need no schema in Markdown, or only distract. What the user added stays. */
const HIDDEN =
  /^(Read|Write|Edit|MultiEdit|NotebookEdit|Glob|Grep|Outline|LSP|Bash|BashOutput|KillShell|TodoWrite|Think|AskUserQuestion|Web(Fetch|Browser|Search)|Skill|Task|Team\w+|Memory|KnowledgeSearch|CreateTool)$/;

export const smallModels: Extension = {
  name: 'small models',
  hidesTool: (name, { model }) => model.small === true && HIDDEN.test(name),
  fixedPrompt: async (session) =>
    isActive(session)
      ? (await import('./format.ts')).describeFormat(session)
      : undefined,
  brief: async (session) =>
    isActive(session)
      ? (await import('./evidence.ts')).gatherEvidence(session)
      : undefined,
  afterStep: (session) =>
    isActive(session) ? askToFinish(session) : undefined,
  aroundModel: async (request, next, session) =>
    isActive(session)
      ? (await import('./ask.ts')).askInMarkdown(request, next, session)
      : next(request),
};

/** Left alone after an edit, a small model writes the same code out again. */
async function askToFinish(session: Session): Promise<string | undefined> {
  const last = session.log.messages.at(-1);
  const hasEdited = last?.role === 'tool' && last.view?.kind === 'diff';
  if (!hasEdited || session.turn?.result.check) return undefined;
  // Invited to go on after a new file, it makes up more.
  return (await import('./new-files.ts')).hasCreatedAll(session)
    ? 'That is all. Say in one sentence what you did.'
    : 'If another file must change too, go on. Otherwise say in one sentence what you did.';
}

function isActive({ model, tools }: Session): boolean {
  return model.small === true && !tools.unlisted;
}
