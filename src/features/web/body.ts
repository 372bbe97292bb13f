export const MAX_PAGE_MB = 5;

/** Stops at the limit, which counts bytes after decompression. */
export async function readBody(
  response: Response,
  limitMb = MAX_PAGE_MB,
): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > limitMb * 2 ** 20) {
      throw new Error(`The answer is larger than the limit of ${limitMb} MB.`);
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
