import type { Provider } from './provider.ts';

/** The model that a session talks to. */
export interface Model {
  name: string;
  provider: Provider;
  /** In tokens. */
  contextWindow: number;
}
