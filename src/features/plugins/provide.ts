/** Lets code on disk import a part of this program by name. */
export function provideModule(name: string, load: () => Promise<object>): void {
  Bun.plugin({
    name,
    setup(build) {
      build.module(name, async () => ({
        exports: { ...(await load()) },
        loader: 'object',
      }));
    },
  });
}

/**
 * All of zod, as a second copy. Importing it whole would keep its locales and
 * other unused parts in the copy that every run loads, at 5 ms a start.
 */
export async function wholeZod(): Promise<object> {
  return (await import('./whole-zod.ts')).z;
}
