import type { ReactNode } from 'react';
import type { JsonObject } from '../../../protocol/message.ts';
import type { Request } from '../../../protocol/request.ts';
import type { View } from '../../../protocol/view.ts';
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

/** For a request with no preview, such as a running command's for a host or a port. */
function viewOfInput(input: JsonObject): View {
  const { command } = input;
  return typeof command === 'string'
    ? { kind: 'terminal', command, output: '' }
    : { kind: 'text', text: JSON.stringify(input, null, 2) };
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
      {call && !view && <ViewBlock view={viewOfInput(call.input)} />}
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
