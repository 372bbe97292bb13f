import { type Extension, perSession } from '../../agent/extension.ts';
import { repositoryRoot } from '../../platform/find-file.ts';

const RULES =
  "Git: do not commit, push or switch branches unless the user asks. Uncommitted changes that you did not make are the user's work: never discard, stash or overwrite them unasked.";

/** Tells a model that has room for it where the repository stands, and what to leave alone. */
export function createGitExtension(): Extension {
  const told = perSession((): { state?: string } => ({}));
  return {
    name: 'git',
    promptSection: ({ cwd, hasFullPrompt }) =>
      hasFullPrompt && repositoryRoot(cwd) ? RULES : undefined,
    // It varies, so it is a note, and is repeated only once it has changed.
    async brief(session) {
      if (!session.hasFullPrompt || !repositoryRoot(session.cwd))
        return undefined;
      const state = await (await import('./state.ts')).describeState(session);
      if (state === told(session).state) return undefined;
      told(session).state = state;
      return state;
    },
    beforeCompaction: (session) => told(session).state,
  };
}
