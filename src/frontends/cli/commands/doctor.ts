import type { Command } from 'commander';
import { writeOut } from '../../../platform/stdio.ts';
import { printJson } from '../../print/output.ts';

export function define(command: Command): void {
  command.option('--json', 'print JSON').action(doctor);
}

async function doctor({ json }: { json?: boolean }): Promise<void> {
  const { examine } = await import('../../setup/doctor.ts');
  const { report, language } = await examine({ ...process.env }, process.cwd());
  if (!report.ok) process.exitCode = 1;
  if (json) return printJson(report);
  const { renderReport } = await import('../../setup/report.ts');
  writeOut(renderReport(report, language));
}
