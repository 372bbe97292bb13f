import { type ReactNode, useState } from 'react';
import type { Choice, Request } from '../../../protocol/request.ts';
import { useAction } from '../hooks.ts';
import { useT } from '../language.ts';
import { Button, Card } from './basics.tsx';
import { reveal } from './reveal.ts';
import { ViewBlock } from './view-block.tsx';

interface Reply {
  choice: string;
  text?: string;
}

interface Props {
  request: Request;
  /** If it fails, the card shows why. */
  onAnswer: (answer: Reply) => Promise<unknown>;
}

/** An approval or a question. It never takes the focus: a key meant for the draft must not approve. */
export function RequestCard({ request, onAnswer }: Props): ReactNode {
  const t = useT();
  const [writing, setWriting] = useState<Choice>();
  const { error, run } = useAction();
  const { title, detail, view, call, choices } = request;

  const answer = (reply: Reply): Promise<void> => run(() => onAnswer(reply));

  return (
    <Card className="request" aria-label={t('Waiting for your answer')}>
      <h3>{reveal(t(title))}</h3>
      {detail && <p className="muted">{reveal(t(detail))}</p>}
      {view && <ViewBlock view={view} />}
      {call && !view && (
        <pre className="view">
          {reveal(JSON.stringify(call.input, null, 2))}
        </pre>
      )}
      <div className="row">
        {choices.map((choice, at) => (
          <Button
            key={choice.id}
            variant={at === 0 ? 'primary' : 'secondary'}
            onClick={({ detail: clicks }) => {
              // A double click's second half would land on the next request.
              if (clicks > 1) return;
              if (choice.takesText) setWriting(choice);
              else answer({ choice: choice.id });
            }}
          >
            {reveal(t(choice.label))}
            {choice.detail && <small>{reveal(t(choice.detail))}</small>}
          </Button>
        ))}
      </div>
      {writing && (
        <form
          onSubmit={(event) => {
            event.preventDefault();
            const text = String(new FormData(event.currentTarget).get('text'));
            answer({ choice: writing.id, text: text || undefined });
          }}
        >
          {/* biome-ignore lint/a11y/noAutofocus: the person has just asked to type */}
          <input name="text" aria-label={t(writing.label)} autoFocus />
          <Button type="submit">{t('Send')}</Button>
        </form>
      )}
      {error && (
        <p className="error" role="alert">
          {t(error)}
        </p>
      )}
    </Card>
  );
}
