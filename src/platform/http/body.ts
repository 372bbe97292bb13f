/**
 * Nothing if the body is longer than `limit` bytes. It counts as it reads,
 * since a chunked or compressed body does not state its length.
 */
export async function readAtMost(
  { body }: Request | Response,
  limit: number,
): Promise<Buffer | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > limit) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
