import type { Endpoint, Provider } from './provider.ts';

export const DEFAULT_CONTEXT_WINDOW = 128_000;

/** The model that a session talks to. */
export interface Model {
  name: string;
  provider: Provider;
  /** Absent for a model that is not behind a server. */
  endpoint?: Endpoint;
  /** In place of `endpoint`, for a model that minicode runs itself. */
  local?: {
    /** Every model in the green folder. */
    names: readonly string[];
    stream: boolean;
    reasoningEffort?: string;
    /** What is wrong with the server, now that it has run. */
    warnings(): readonly string[];
    /** The conversation with this `cacheKey` is over. Its state goes to `folder`, if given. */
    release(cacheKey: string, folder?: string): Promise<void>;
    with(
      change: Partial<Pick<Endpoint, 'model' | 'stream' | 'reasoningEffort'>>,
    ): Promise<Model>;
  };
  /** In tokens. Corrected when the server shows it to be wrong. */
  contextWindow: number;
  /** Where `contextWindow` comes from; the configuration, if absent. */
  windowSource?: 'default' | 'server' | 'correction';
  /** Whether it needs the help that small models get. Unset until that is known. */
  small?: boolean;
  /** Asks the server how large the model is. Undefined if it cannot say yet. */
  askIfSmall?(signal: AbortSignal): Promise<boolean | undefined>;
  /** Asks the server for its window. */
  askWindow?(signal: AbortSignal): Promise<number | undefined>;
}
