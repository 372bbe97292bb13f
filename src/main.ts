import { version } from '../package.json';

if (process.platform === 'win32') {
  (await import('./platform/program.ts')).skipWorkingFolder();
}

// The executable starts with the JIT held back: compiling does not pay within a second.
setTimeout(() => Bun.unsafe.setJITPolicy(1), 1000).unref();

const [first, ...rest] = process.argv.slice(2);

if (rest.length === 0 && (first === '--version' || first === '-V')) {
  console.log(version);
} else if (first === '--sandbox-helper') {
  const { helperMain } = await import('./platform/sandbox/helper-main.ts');
  process.exit(await helperMain(rest));
} else if (first === '--run-script') {
  await (await import('./services/code/run-script.ts')).runScript(rest);
} else {
  // Plugins load in a layer below the SDK, so it is handed down from here.
  const { provideModule } = await import('./features/plugins/provide.ts');
  provideModule('minicode', async () =>
    (await import('./sdk/for-plugins.ts')).pluginApi(),
  );
  const { main } = await import('./frontends/cli/main.ts');
  process.exit(await main(process.argv.slice(2)));
}
