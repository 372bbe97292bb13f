export const DEFAULT_BOT = 'default';

/** What a session starts with. What it leaves out is as configured. */
export interface Bot {
  id: string;
  name: string;
  prompt?: string;
  provider?: string;
  /** Set if `provider` named a preset, and no entry of `providers`, when it was chosen. */
  preset?: true;
  model?: string;
  tools?: string[];
  cwd?: string;
}

/** What would be affected if a bot or a provider were removed, by name. */
export interface Uses {
  bots: string[];
  chats: string[];
  connections: string[];
}
