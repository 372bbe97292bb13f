import type { Command } from 'commander';
import { writeOut } from '../../../platform/stdio.ts';
import { printJson } from '../../print/output.ts';

interface Flags {
  json?: boolean;
  selfTest?: boolean;
}

export function define(command: Command): void {
  command
    .option('--self-test', 'prove minicode on this machine, offline')
    .option('--json', 'print JSON')
    .action((flags: Flags) => (flags.selfTest ? selfTest : doctor)(flags));
}

async function doctor({ json }: Flags): Promise<void> {
  const { examine } = await import('../../setup/doctor.ts');
  const { report, language } = await examine({ ...process.env }, process.cwd());
  if (!report.ok) process.exitCode = 1;
  if (json) return printJson(report);
  const { renderReport } = await import('../../setup/report.ts');
  writeOut(renderReport(report, language));
}

/** Its report is for passing on, so it is always in English. */
async function selfTest({ json }: Flags): Promise<void> {
  const test = await import('../../setup/self-test/index.ts');
  const { renderReport } = await import('../../setup/report.ts');
  const rest = { ok: true, settings: [], setup: [], cwd: '' };
  const report = await test.selfTest({ ...process.env }, (check) => {
    if (!json) writeOut(renderReport({ ...rest, checks: [check] }, 'en'));
  });
  if (!report.ok) process.exitCode = 1;
  if (json) printJson(report);
}
