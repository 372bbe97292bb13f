/** Bad usage or configuration: the user can fix it. The exit code is 2. */
export class UsageError extends Error {}

export function messageOf(error: unknown): string {
  if (['ENOSPC', 'EDQUOT', 'SQLITE_FULL'].includes(codeOf(error) ?? ''))
    return 'The disk is full. Free some space on it';
  return error instanceof Error ? error.message : String(error);
}

/** The system's code for a failure, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
