import { version } from '../package.json';

if (process.platform === 'win32') {
  (await import('./platform/program.ts')).skipWorkingFolder();
}

const [first, ...rest] = process.argv.slice(2);

if (rest.length === 0 && (first === '--version' || first === '-V')) {
  console.log(version);
} else if (first === '--sandbox-helper') {
  const { helperMain } = await import('./platform/sandbox/helper-main.ts');
  process.exit(await helperMain(rest));
} else {
  const { main } = await import('./frontends/cli/main.ts');
  process.exit(await main(process.argv.slice(2)));
}
