import type { CommandAnalysis } from './analysis.ts';
import { Findings } from './findings.ts';
import { walkLine } from './walk.ts';
import { judgeWindowsLine } from './windows.ts';

const MAX_LENGTH = 64 * 1024;

/** Works out what a command line would do, without running any of it. */
export function analyzeCommand(
  command: string,
  dialect: 'posix' | 'powershell' | 'cmd',
  where: { cwd: string; home: string | undefined },
): CommandAnalysis {
  const found = new Findings(where.cwd, where.home);
  try {
    if (command.length > MAX_LENGTH) found.hide('it is too long to check');
    else if (dialect === 'posix') walkLine(command, found);
    else judgeWindowsLine(command, dialect, found);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    found.hide('it is too complex to check');
  }
  return found.analysis();
}
