// biome-ignore-all lint/suspicious/noArrayIndexKey: a row's parts never move

import { memo, type ReactNode, useState } from 'react';
import type { Phrases } from '../../../protocol/language.ts';
import type { ImagePart } from '../../../protocol/message.ts';
import { useT } from '../language.ts';
import { reveal, ViewBlock } from '../ui/index.ts';
import type { CallRow, Row } from './feed.ts';
import { useFollowing } from './following.ts';
import { Markdown } from './markdown.tsx';
import { PHRASES } from './zh.ts';

interface Props {
  row: Row;
  phrases: Phrases;
}

export const RowView = memo(({ row, phrases }: Props): ReactNode => {
  const t = useT(phrases);
  switch (row.kind) {
    case 'user':
      return (
        <div className="user-message">
          {row.text}
          <Images images={row.images} />
        </div>
      );
    case 'text':
      return <Markdown text={row.text} />;
    case 'reasoning':
      return (
        <Fold className="reasoning" summary={t('Reasoning')}>
          <Markdown text={row.text} />
        </Fold>
      );
    case 'call':
      return <ToolCard call={row} />;
    case 'notice':
      return (
        <p
          className={`chat-notice ${row.level}`}
          role={row.level === 'error' ? 'alert' : undefined}
        >
          {t(row.text)}
        </p>
      );
    case 'command':
      return (
        <div
          className={row.failed ? 'command-outcome error' : 'command-outcome'}
          role={row.failed && 'alert'}
        >
          <code>{row.command}</code>
          {row.views?.map((view, at) => (
            <ViewBlock key={at} view={view} />
          ))}
          {row.text && (
            <pre className="outcome-text">{reveal(t(row.text))}</pre>
          )}
        </div>
      );
  }
});

interface FoldProps {
  className: string;
  summary: ReactNode;
  /** Holds until the person folds or unfolds it. */
  open?: boolean;
  /** Keeps the end in sight as the content grows. */
  follows?: boolean;
  children: ReactNode;
}

/** What is folded is not drawn. */
export function Fold({
  className,
  summary,
  open,
  follows,
  children,
}: FoldProps): ReactNode {
  const [chosen, choose] = useState<boolean>();
  const shown = chosen ?? open ?? false;
  return (
    <details
      className={className}
      open={shown}
      onToggle={({ currentTarget }) => {
        if (currentTarget.open !== shown) choose(currentTarget.open);
      }}
    >
      <summary>{summary}</summary>
      {shown &&
        (follows ? (
          <FollowedBody>{children}</FollowedBody>
        ) : (
          <div className="fold-body">{children}</div>
        ))}
    </details>
  );
}

function FollowedBody({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="fold-body" ref={useFollowing(0)}>
      {children}
    </div>
  );
}

function ToolCard({ call }: { call: CallRow }): ReactNode {
  const t = useT(PHRASES);
  const { name, title, view, output, input, images, refused } = call;
  const status = refused ? 'refused' : call.status;
  // A running call's view is its progress: a command's output, a sub-agent, a team.
  const open =
    call.status === 'failed' ||
    view?.kind === 'diff' ||
    (status === 'running' && view !== undefined);
  const summary = (
    <>
      <b>{reveal(name)}</b>
      <code>{reveal(title)}</code>
      <span className={`tool-status ${status}`}>{t(status)}</span>
    </>
  );
  return (
    <Fold
      className="tool-card"
      summary={summary}
      open={open}
      follows={view?.kind === 'terminal'}
    >
      {!view && status !== 'failed' && (
        <ViewBlock view={{ kind: 'text', text: JSON.stringify(input) }} />
      )}
      {(view || output) && (
        <ViewBlock view={view ?? { kind: 'text', text: t(output) }} />
      )}
      {refused && view && <p className="muted">{reveal(t(output))}</p>}
      <Images images={images} />
    </Fold>
  );
}

function Images({ images }: { images: ImagePart[] }): ReactNode {
  const t = useT(PHRASES);
  return images.map(({ mediaType, data }, at) => (
    <img key={at} src={`data:${mediaType};base64,${data}`} alt={t('Image')} />
  ));
}
