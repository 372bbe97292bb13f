import type { ReactNode } from 'react';
import { type View, viewText } from '../../../protocol/view.ts';
import { useLoaded } from '../hooks.ts';
import { useT } from '../language.ts';
import { RequestCard, reveal, ViewBlock } from '../ui/index.ts';
import type { Conversation } from './conversation.ts';
import { Fold, RowView } from './row.tsx';
import { PHRASES } from './zh.ts';

/** With more files than this, each starts folded. */
const MAX_UNFOLDED = 8;

/** All that a chat has changed, file by file, from before its first turn to now. */
export function Review({ chat }: { chat: Conversation }): ReactNode {
  const t = useT(PHRASES);
  const { data, error } = useLoaded<View[]>(`${chat.path}/changes`);
  const last = chat.feed.rows.at(-1);
  const undone = last?.kind === 'command' && /^\/(un|re)do/.test(last.command);
  return (
    <div className="timeline">
      <section className="chat-column review" aria-label={t('Changes')}>
        {chat.requests.map((request) => (
          <RequestCard key={request.id} session={chat.id} request={request} />
        ))}
        {undone && <RowView row={last} phrases={chat.phrases} />}
        {error && <p className="chat-notice warning">{t(error)}</p>}
        {data && (
          <h3>
            {t(
              data.length > 0
                ? `Files changed: ${data.length}`
                : 'This session has changed no files.',
            )}
          </h3>
        )}
        {data?.map((view) =>
          view.kind === 'diff' ? (
            <Fold
              key={view.path}
              className="tool-card"
              open={data.length <= MAX_UNFOLDED}
              summary={<FileLine path={view.path} patch={view.patch} />}
            >
              <ViewBlock view={view} />
            </Fold>
          ) : (
            <ViewBlock key={viewText(view)} view={view} />
          ),
        )}
      </section>
    </div>
  );
}

function FileLine({ path, patch }: { path: string; patch: string }): ReactNode {
  return (
    <>
      <code>{reveal(path)}</code>
      <span className="tool-status done">
        +{patch.match(/^\+/gm)?.length ?? 0}
      </span>
      <span className="tool-status failed">
        −{patch.match(/^-/gm)?.length ?? 0}
      </span>
    </>
  );
}
