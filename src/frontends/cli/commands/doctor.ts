import type { Command } from 'commander';
import { writeOut } from '../../../platform/stdio.ts';
import { printJson } from '../../print/output.ts';
import type { Report } from '../../setup/doctor.ts';

const DETAIL_INDENT = ' '.repeat(19);

export function define(command: Command): void {
  command.option('--json', 'print JSON').action(doctor);
}

async function doctor({ json }: { json?: boolean }): Promise<void> {
  const { examine } = await import('../../setup/doctor.ts');
  const report = await examine({ ...process.env }, process.cwd());
  if (!report.ok) process.exitCode = 1;
  if (json) return printJson(report);
  writeOut(render(report).join('\n'));
}

function render({ checks, settings }: Report): string[] {
  const sources = Map.groupBy(settings, ({ source }) => source);
  return [
    ...checks.map(
      ({ status, name, detail }) =>
        `${status.padEnd(6)}${name.padEnd(13)}${detail.replaceAll('\n', `\n${DETAIL_INDENT}`)}`,
    ),
    ...[...sources].flatMap(([source, own]) => [
      `\nFrom ${source}:`,
      ...own.map(
        ({ key, value, overridden }) =>
          `  ${key} = ${value}${overridden ? ' (overridden)' : ''}`,
      ),
    ]),
  ];
}
