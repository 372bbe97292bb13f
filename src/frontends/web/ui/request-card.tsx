import type { ReactNode } from 'react';
import type { Request } from '../../../protocol/request.ts';
import { api } from '../api.ts';
import { useAction } from '../hooks.ts';
import { useT } from '../language.ts';
import { type Reply, useReply } from './answers.ts';
import { Button, Card } from './basics.tsx';
import { reveal } from './reveal.ts';
import { ViewBlock } from './view-block.tsx';

interface Props {
  session: string;
  request: Request;
  onAnswer?(): void;
}

export function sendAnswer(
  session: string,
  { id }: Request,
  reply: Reply,
): Promise<unknown> {
  return api.post(
    `/api/sessions/${session}/requests/${encodeURIComponent(id)}`,
    reply,
  );
}

/** An approval or a question. It never takes the focus: a key meant for the draft must not approve. */
export function RequestCard({ session, request, onAnswer }: Props): ReactNode {
  const t = useT();
  const [writing, setWriting] = useReply(session, request);
  const { error, run } = useAction();
  const { title, detail, view, call, choices } = request;

  const label = choices.find(({ id }) => id === writing?.choice)?.label ?? '';

  const answer = (reply: Reply): Promise<void> =>
    run(async () => {
      onAnswer?.();
      // Before it is sent, or the request's end would make it look unsent.
      setWriting(undefined);
      await sendAnswer(session, request, reply).catch((failure: unknown) => {
        setWriting(writing);
        throw failure;
      });
    });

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
            onClick={() => {
              if (choice.takesText)
                setWriting({ ...writing, choice: choice.id });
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
            answer({ ...writing, text: writing.text || undefined });
          }}
        >
          <input
            // biome-ignore lint/a11y/noAutofocus: the person has just asked to type
            autoFocus
            aria-label={t(label)}
            placeholder={t(label)}
            value={writing.text ?? ''}
            onChange={({ target }) =>
              setWriting({ ...writing, text: target.value })
            }
          />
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
