import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { makeTempDir } from '../../platform/temp.ts';

/** A tiny program with one bug, in the language that needs nothing installed. */
interface DemoProject {
  files: Record<string, string>;
  source: string;
  testCommand: string;
  bug: string;
  fix: string;
}

const POSIX: DemoProject = {
  files: {
    'cart.sh': `# The total in cents: price, quantity, discount.
total() {
  echo $(($1 * $2 + $3))
}
`,
    'test.sh': `. ./cart.sh
got=$(total 250 4 100)
if [ "$got" != 900 ]; then
  echo "FAIL: total is $got, expected 900"
  exit 1
fi
echo "PASS: total is $got"
`,
  },
  source: 'cart.sh',
  testCommand: 'sh test.sh',
  bug: '$1 * $2 + $3',
  fix: '$1 * $2 - $3',
};

const WINDOWS: DemoProject = {
  files: {
    'cart.cmd': `@rem The total in cents: price, quantity, discount.\r
@set /a total=%1 * %2 + %3\r
`,
    'test.cmd': `@echo off\r
call .\\cart.cmd 250 4 100\r
if not "%total%"=="900" (\r
  echo FAIL: total is %total%, expected 900\r
  exit /b 1\r
)\r
echo PASS: total is %total%\r
`,
  },
  source: 'cart.cmd',
  // Git Bash, PowerShell and cmd all read this form alike.
  testCommand: 'cmd.exe "/c .\\test.cmd"',
  bug: '%1 * %2 + %3',
  fix: '%1 * %2 - %3',
};

export const DEMO_PROJECT = process.platform === 'win32' ? WINDOWS : POSIX;

/** Writes the project to a scratch folder that goes when minicode exits. */
export function createDemoFolder(): string {
  const folder = makeTempDir('demo');
  for (const [name, text] of Object.entries(DEMO_PROJECT.files)) {
    writeFileSync(join(folder, name), text);
  }
  return folder;
}
