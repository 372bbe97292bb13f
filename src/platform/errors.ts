/** Bad usage or configuration: the user can fix it. The exit code is 2. */
export class UsageError extends Error {}

export function messageOf(error: unknown): string {
  if (['ENOSPC', 'EDQUOT', 'SQLITE_FULL'].includes(codeOf(error) ?? ''))
    return 'The disk is full. Free some space on it';
  if (codeOf(error) === 'SQLITE_BUSY')
    return 'Another process keeps the search index locked. Try again when it has finished';
  if (isTimeOut(error)) return 'The server did not answer in time.';
  return error instanceof Error ? error.message : String(error);
}

/** The failure of a request under `AbortSignal.timeout`. */
export function isTimeOut(error: unknown): boolean {
  return error instanceof DOMException && error.name === 'TimeoutError';
}

/** The system's code for a failure, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
