import { createTranslator, type Language } from '../../protocol/language.ts';
import { MODEL_PHRASES } from '../../protocol/zh-models.ts';
import type { DoctorReport } from './doctor.ts';
import { renderFindings } from './findings.ts';
import { DOCTOR_PHRASES } from './zh.ts';

const STATUS_COLUMNS = 6;
const NAME_COLUMNS = 13;
const DETAIL_INDENT = ' '.repeat(STATUS_COLUMNS + NAME_COLUMNS);

/** The doctor's report, for a person. */
export function renderReport(
  { checks, settings, setup, cwd }: DoctorReport,
  language: Language,
): string {
  const t = createTranslator(
    ...(language === 'zh' ? [MODEL_PHRASES, DOCTOR_PHRASES] : []),
  );
  const sources = Map.groupBy(settings, ({ source }) => source);
  return [
    ...checks.map(
      ({ status, name, detail }) =>
        padded(t(status), STATUS_COLUMNS) +
        padded(t(name), NAME_COLUMNS) +
        t(detail).replaceAll('\n', `\n${DETAIL_INDENT}`),
    ),
    ...[...sources].flatMap(([source, own]) => [
      `\n${t(`From ${source}:`)}`,
      ...own.map(
        ({ key, value, overridden }) =>
          `  ${key} = ${value}${overridden ? ` ${t('(overridden)')}` : ''}`,
      ),
    ]),
    ...renderFindings(setup, cwd, t),
  ].join('\n');
}

function padded(text: string, columns: number): string {
  return text + ' '.repeat(columns - Bun.stringWidth(text));
}
