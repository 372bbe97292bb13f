/** What the benchmarks use of the test suite's scripted model server. */

export interface Call {
  name: string;
  input: Record<string, unknown>;
}

export type Reply = string | { calls: Call[] };

export interface ModelRequest {
  bytes: number;
  tools: string[];
  /** The text of the newest tool result in the request. */
  lastResult?: string;
}

export interface ModelServer extends Disposable {
  url: string;
  requests: ModelRequest[];
}

type Script = (request: ModelRequest, index: number) => Reply | undefined;

export function startModel(script: Script): ModelServer {
  // Tests have no annotations, and `require` keeps them from the type checker.
  const { startModelServer } = require('../../test/support/model-server.ts');
  // Its checks of the history would be timed along with the agent.
  return startModelServer(script, { strict: false });
}
