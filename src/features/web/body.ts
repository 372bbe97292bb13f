import { readAtMost } from '../../platform/http/body.ts';

export const MAX_PAGE_MB = 5;

export async function readBody(
  response: Response,
  limitMb = MAX_PAGE_MB,
): Promise<Buffer> {
  const body = await readAtMost(response, limitMb * 2 ** 20);
  if (body) return body;
  throw new Error(`The answer is larger than the limit of ${limitMb} MB.`);
}
