import { App } from '../../src/app/app.ts';
import { textOf } from '../../src/protocol/message.ts';
import { loadConfig } from '../../src/services/config/index.ts';
import { machine } from './minicode.ts';

/**
 * A real session in this process, on a `machine` with a scripted model. Use
 * with `await using`. `answer(request)` plays the person; without it nobody is
 * there.
 */
export async function agent({
  flags = {},
  extensions = [],
  answer,
  session: options,
  ...rest
}) {
  const box = machine({ script: [], ...rest });
  const app = new App(
    await loadConfig(flags, { env: box.env, cwd: options?.cwd ?? box.cwd }),
    extensions,
  );
  const session = await app.openSession({
    cwd: box.cwd,
    attended: Boolean(answer),
    ...options,
  });
  const events = [];
  session.subscribe((event) => {
    events.push(event);
    if (event.type !== 'request') return;
    Promise.resolve(answer(event.request)).then((given) =>
      session.requests.answer(
        event.request.id,
        typeof given === 'string' && given !== 'unanswered'
          ? { choice: given }
          : given,
      ),
    );
  });
  /** The tool results so far, each with its `text`. */
  const results = () =>
    events
      .filter(
        (event) => event.type === 'message' && event.message.role === 'tool',
      )
      .map(({ message }) => ({ ...message, text: textOf(message) }));

  return {
    ...box,
    app,
    session,
    events,
    results,
    async [Symbol.asyncDispose]() {
      await app.close();
      box[Symbol.dispose]();
    },
  };
}
