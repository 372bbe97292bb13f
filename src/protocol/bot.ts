/** What a session starts with. What it leaves out is as configured. */
export interface Bot {
  id: string;
  name: string;
  prompt?: string;
  provider?: string;
  model?: string;
  tools?: string[];
  cwd?: string;
}
