import type { Request } from '../../../protocol/request.ts';
import type {
  RunEnd,
  RunEvent,
  RunSummary,
  StepProgress,
} from '../../../protocol/workflow.ts';
import { useLoaded } from '../hooks.ts';

export const RUNS = '/api/workflow-runs';

export interface Run extends RunSummary {
  /** The latest state of each step, by its address. */
  steps: Record<string, StepProgress>;
  requests: Request[];
  end?: RunEnd;
}

/** A run as the server has it now. */
export function useRun(summary: RunSummary | undefined): Run | undefined {
  const { data = [] } = useLoaded<RunEvent[]>(
    summary && `${RUNS}/${summary.runId}`,
  );
  if (!summary) return undefined;
  const steps = data.filter((one) => one.type === 'step');
  return {
    ...summary,
    steps: Object.fromEntries(steps.map((one) => [one.address, one])),
    requests: data.find((one) => one.type === 'requests')?.requests ?? [],
    end: data.find((one) => one.type === 'end'),
  };
}
