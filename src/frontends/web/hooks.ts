import { useCallback, useContext, useEffect, useRef, useState } from 'react';
import { api, isNotFound, messageOf } from './api.ts';
import { ConnectionContext } from './connection.ts';

interface Loaded<T> {
  data?: T;
  error?: string;
  /** The server answered that there is no such thing. */
  isGone?: boolean;
  reload(): Promise<void>;
}

/** What the API has at `path`, fetched again when it changes, and every `everyMs` if given. */
export function useLoaded<T>(
  path: string | undefined,
  everyMs?: number,
): Loaded<T> {
  const connection = useContext(ConnectionContext);
  const [state, setState] = useState<Omit<Loaded<T>, 'reload'>>({});
  const counts = useRef({ asked: 0, shown: 0 });
  const reload = useCallback(async () => {
    if (!path) return;
    const number = ++counts.current.asked;
    const next = await api.get<T>(path).then(
      (data) => ({ data, error: undefined }),
      (error) => ({ error: messageOf(error), isGone: isNotFound(error) }),
    );
    // A slow answer must not replace a later one.
    if (number < counts.current.shown) return;
    counts.current.shown = number;
    setState(({ data }) => ({ data, ...next }));
  }, [path]);
  useEffect(() => {
    if (!path) return;
    const refresh = oneAtATime(reload);
    refresh();
    const timer = everyMs && setInterval(refresh, everyMs);
    const unwatch = connection.watch(path, refresh);
    // Files can change without the server hearing of it.
    addEventListener('focus', refresh);
    return () => {
      clearInterval(timer);
      unwatch();
      removeEventListener('focus', refresh);
    };
  }, [connection, path, reload, everyMs]);
  return { ...(path ? state : {}), reload };
}

/** Calls that come while `work` runs make it run once more afterwards. */
function oneAtATime(work: () => Promise<void>): () => void {
  let wanted = 0;
  return async () => {
    if (wanted++ > 0) return;
    for (let done = 0; done < wanted; ) {
      done = wanted;
      await work();
    }
    wanted = 0;
  };
}

interface Action {
  busy: boolean;
  error?: string;
  run(work: () => Promise<unknown>): Promise<void>;
}

/** Runs one thing at a time, and keeps its failure for showing. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, 'run'>>({ busy: false });
  // A second click can come before the next render.
  const running = useRef(false);
  async function run(work: () => Promise<unknown>): Promise<void> {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    const error = await work().then(() => undefined, messageOf);
    running.current = false;
    setState({ busy: false, error });
  }
  return { ...state, run };
}
