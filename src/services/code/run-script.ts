/**
 * Runs a JavaScript program in this process, as Node would. It lets a language
 * server or a formatter work on a machine that has no Node.
 */
export async function runScript([
  script = '',
  ...args
]: string[]): Promise<void> {
  Bun.unsafe.setJITPolicy(1);
  process.argv = [process.execPath, script, ...args];
  await import(script);
}
