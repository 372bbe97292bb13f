import type { HttpClient } from '../../../platform/http.ts';
import type { Credentials } from './connection.ts';
import { inert, split } from './text.ts';

const TIME_LIMIT_MS = 15_000;
const RETRY_AFTER_MS = [300, 1500, 6000];

export interface Reply {
  code: number;
  msg?: string;
}

/** Feishu gives its own code and message with any HTTP status. */
export async function post<T>(
  http: HttpClient,
  url: string,
  body: unknown,
  headers: Record<string, string> = {},
): Promise<Reply & T> {
  const response = await http.fetch(url, {
    method: 'POST',
    headers: { ...headers, 'content-type': 'application/json; charset=utf-8' },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(TIME_LIMIT_MS),
  });
  const reply = (await response.json().catch(() => null)) as (Reply & T) | null;
  if (reply?.code === 0) return reply;
  const reason = reply?.code
    ? `${reply.msg} (code ${reply.code})`
    : `HTTP ${response.status}`;
  throw new Error(`${new URL(url).host} answered: ${reason}`);
}

/** Sends text to chats. */
export class Messenger {
  private token?: string;

  constructor(
    private readonly http: HttpClient,
    private readonly credentials: Credentials,
  ) {}

  /** Returns when the last part was posted, by Feishu's clock. */
  async send(chatId: string, text: string): Promise<number> {
    let postedAt = 0;
    for (const part of split(inert(text))) {
      if (!part.trim()) continue;
      postedAt = await this.deliver({
        receive_id: chatId,
        msg_type: 'text',
        content: JSON.stringify({ text: part }),
        // With it, a retry cannot post twice.
        uuid: crypto.randomUUID(),
      });
    }
    return postedAt;
  }

  private async deliver(message: object, attempt = 0): Promise<number> {
    try {
      this.token ??= await this.newToken();
      const { data } = await post<{ data: { create_time: string } }>(
        this.http,
        `${this.credentials.address}/open-apis/im/v1/messages?receive_id_type=chat_id`,
        message,
        { authorization: `Bearer ${this.token}` },
      );
      return Number(data.create_time);
    } catch (error) {
      // This is also how a token that has expired is replaced.
      this.token = undefined;
      const wait = RETRY_AFTER_MS[attempt];
      if (!wait) throw error;
      await Bun.sleep(wait);
      return this.deliver(message, attempt + 1);
    }
  }

  private async newToken(): Promise<string> {
    const { address, appId, appSecret } = this.credentials;
    const reply = await post<{ tenant_access_token: string }>(
      this.http,
      `${address}/open-apis/auth/v3/tenant_access_token/internal`,
      { app_id: appId, app_secret: appSecret },
    );
    return reply.tenant_access_token;
  }
}
