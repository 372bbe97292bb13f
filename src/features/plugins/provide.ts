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
