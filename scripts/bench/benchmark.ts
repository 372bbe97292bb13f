import type { Agent } from './agent.ts';

export interface Target {
  text: string;
  /** The most that minicode may take; undefined if that needs a peer. */
  limit(peers: readonly number[]): number | undefined;
}

/** One figure, of which less is better. */
export interface Benchmark {
  /** Selects it on the command line. */
  name: string;
  /** With the unit. */
  title: string;
  rounds: number;
  target: Target;
  /** A stricter figure to aim for. Missing it fails nothing. */
  goal?: Target;
  /** The peers are not measured. */
  alone?: boolean;
  /** Why it cannot run on this machine, if it cannot. */
  obstacle?(): string | undefined;
  /** Takes one sample. Throws if the agent did not do the work. */
  measure(agent: Agent): Promise<number>;
}

export function atMost(limit: number): Target {
  return { text: 'fixed', limit: () => limit };
}

export function bestPeerOver(divisor: number): Target {
  return {
    text: `1/${divisor} of the best peer`,
    limit: (peers) =>
      peers.length > 0 ? Math.min(...peers) / divisor : undefined,
  };
}

/**
 * The median for each agent. Agents take turns, so that a busy moment falls on
 * all of them, and a first round that only warms caches is left out.
 */
export async function measureAll(
  benchmark: Benchmark,
  agents: readonly Agent[],
): Promise<number[]> {
  const series = agents.map((agent) => ({ agent, samples: [] as number[] }));
  try {
    for (let round = 0; round <= benchmark.rounds; round++) {
      for (const { agent, samples } of series) {
        samples.push(await benchmark.measure(agent));
      }
    }
  } finally {
    for (const agent of agents) agent.stop?.();
  }
  return series.map(({ samples }) => median(samples.slice(1)));
}

export function median(samples: readonly number[]): number {
  const sorted = samples.toSorted((a, b) => a - b);
  return sorted[sorted.length >> 1] ?? Number.NaN;
}
