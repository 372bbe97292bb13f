export type Framing = 'newline' | 'content-length';

const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;
const LINE_FEED = 10;

export function frame(json: string, framing: Framing): string {
  return framing === 'newline'
    ? `${json}\n`
    : `Content-Length: ${Buffer.byteLength(json)}\r\n\r\n${json}`;
}

/** Splits a server's output into messages, in whichever framing it uses. */
export class Deframer {
  sawHeader = false;
  private held: Uint8Array[] = [];
  private size = 0;
  /** What the last header announced. */
  private length?: number;
  private inBody = false;

  *push(chunk: Uint8Array): Generator<string> {
    let rest = chunk;
    while (rest.length > 0) {
      const end = this.inBody
        ? (this.length ?? 0) - this.size
        : rest.indexOf(LINE_FEED) + 1;
      const complete = this.inBody ? end <= rest.length : end > 0;
      const piece = complete ? rest.subarray(0, end) : rest;
      this.hold(piece);
      rest = rest.subarray(piece.length);
      const message = complete && this.take();
      if (message) yield message;
    }
  }

  private hold(piece: Uint8Array): void {
    this.held.push(piece);
    this.size += piece.length;
    if (this.size > MAX_MESSAGE_BYTES)
      throw new Error('It sent a message of over 64 MiB.');
  }

  private take(): string | undefined {
    const text = Buffer.concat(this.held).toString().trim();
    this.held = [];
    this.size = 0;
    if (this.inBody) {
      this.inBody = false;
      this.length = undefined;
      return text;
    }
    const announced = /^content-length:\s*(\d+)$/i.exec(text);
    if (announced) {
      this.sawHeader = true;
      this.length = Number(announced[1]);
    }
    if (this.length === undefined) return text;
    this.inBody = text === '';
    return undefined;
  }
}
