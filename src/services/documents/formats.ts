import { statSync } from 'node:fs';
import { basename, extname } from 'node:path';
import { messageOf } from '../../platform/errors.ts';

export type DocumentFormat =
  'pdf' | 'docx' | 'xlsx' | 'notebook' | 'html' | 'image';

export const MIB = 2 ** 20;

const FORMATS: Record<DocumentFormat, { extensions: RegExp; maxMib: number }> =
  {
    pdf: { extensions: /^\.pdf$/i, maxMib: 100 },
    docx: { extensions: /^\.doc[xm]$/i, maxMib: 100 },
    xlsx: { extensions: /^\.xls[xm]$/i, maxMib: 100 },
    notebook: { extensions: /^\.ipynb$/i, maxMib: 64 },
    html: { extensions: /^\.html?$/i, maxMib: 5 },
    image: { extensions: /^\.(png|jpe?g|gif|webp|bmp)$/i, maxMib: 32 },
  };

/** A PDF's page, a workbook's sheet, a notebook's cell, or a whole document. */
export interface Section {
  page?: number;
  title?: string;
  markdown: string;
}

/** Counted from 1, with both ends included. `last` may be past the end. */
export interface PageRange {
  first: number;
  last: number;
}

/** Why a sound file is not read. Its message follows the file's name. */
export class UnsupportedDocument extends Error {}

export function formatOf(path: string): DocumentFormat | undefined {
  return (Object.keys(FORMATS) as DocumentFormat[]).find((format) =>
    FORMATS[format].extensions.test(extname(path)),
  );
}

export function checkSize(
  path: string,
  format: DocumentFormat,
  bytes = statSync(path).size,
): void {
  const { maxMib } = FORMATS[format];
  if (bytes > maxMib * MIB) {
    throw new Error(
      `${basename(path)} is over ${maxMib} MiB, the limit for ${format} files.`,
    );
  }
}

/** Names the file in whatever a parser threw. */
export function explain(
  error: unknown,
  path: string,
  format: DocumentFormat,
): Error {
  const reason =
    error instanceof UnsupportedDocument
      ? error.message
      : `is damaged, or is no ${format} file: ${messageOf(error)}`;
  return new Error(`${basename(path)} ${reason}`, { cause: error });
}
