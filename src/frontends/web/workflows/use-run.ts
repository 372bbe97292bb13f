import { useEffect, useState } from 'react';
import type { Request } from '../../../protocol/request.ts';
import type {
  RunEnd,
  RunEvent,
  StepProgress,
  WorkflowFile,
} from '../../../protocol/workflow.ts';
import { ApiError, api, subscribe } from '../api.ts';
import { urlOf } from './use-draft.ts';

export interface Run {
  /** Also the id of its session. */
  id: string;
  /** Of the file that was run, which the addresses refer to. */
  hash: string;
  steps: Record<string, StepProgress>;
  requests: Request[];
  end?: RunEnd;
}

interface Runner {
  run?: Run;
  start(file: WorkflowFile, inputs: Record<string, string>): Promise<void>;
  dismiss(): void;
}

/** The workflow's latest run in this tab, which a reload finds again. */
export function useRun(name: string): Runner {
  const key = `workflow-run:${name}`;
  const [run, setRun] = useState(
    (): Run | undefined =>
      JSON.parse(sessionStorage.getItem(key) ?? 'null') ?? undefined,
  );
  const watched = run && !run.end ? run.id : undefined;

  useEffect(() => {
    if (!watched) return;
    const url = `/api/workflow-runs/${watched}`;
    return subscribe<RunEvent>(
      `${url}/events`,
      (event) => setRun((old) => old && after(old, event)),
      async (connected) => {
        // The server forgets a run when it restarts, or closes the idle session.
        if (connected || !(await isGone(url))) return;
        sessionStorage.removeItem(key);
        setRun(undefined);
      },
    );
  }, [watched, key]);

  return {
    run,
    async start({ hash }, inputs) {
      const { id } = await api.post<{ id: string }>(`${urlOf(name)}/runs`, {
        inputs,
        hash,
      });
      const started = { id, hash, steps: {}, requests: [] };
      sessionStorage.setItem(key, JSON.stringify(started));
      setRun(started);
    },
    dismiss() {
      sessionStorage.removeItem(key);
      setRun(undefined);
    },
  };
}

function after(run: Run, event: RunEvent): Run {
  if (event.type === 'requests') return { ...run, requests: event.requests };
  if (event.type === 'step')
    return { ...run, steps: { ...run.steps, [event.address]: event } };
  const finished = Object.entries(run.steps).filter(
    ([, { status }]) => status !== 'running',
  );
  return {
    ...run,
    steps: Object.fromEntries(finished),
    requests: [],
    end: event,
  };
}

function isGone(url: string): Promise<boolean> {
  return api.get(url).then(
    () => false,
    (error) => error instanceof ApiError && error.status === 404,
  );
}
