import { useCallback, useEffect, useState } from 'react';
import { api, messageOf } from './api.ts';

interface Loaded<T> {
  data?: T;
  error?: string;
  reload(): Promise<void>;
}

/** What the API has at `path`, fetched again every `everyMs` if given. */
export function useLoaded<T>(path: string, everyMs?: number): Loaded<T> {
  const [state, setState] = useState<{ data?: T; error?: string }>({});
  const reload = useCallback(
    () =>
      api.get<T>(path).then(
        (data) => setState({ data }),
        (error) => setState(({ data }) => ({ data, error: messageOf(error) })),
      ),
    [path],
  );
  useEffect(() => {
    reload();
    const timer = everyMs && setInterval(reload, everyMs);
    return () => clearInterval(timer);
  }, [reload, everyMs]);
  return { ...state, reload };
}

interface Action {
  busy: boolean;
  error?: string;
  run(work: () => Promise<unknown>): Promise<void>;
}

/** Runs one thing at a time, and keeps its failure for showing. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, 'run'>>({ busy: false });
  async function run(work: () => Promise<unknown>): Promise<void> {
    if (state.busy) return;
    setState({ busy: true });
    const error = await work().then(() => undefined, messageOf);
    setState({ busy: false, error });
  }
  return { ...state, run };
}
