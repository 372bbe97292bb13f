import { shownPath } from '../../services/storage/vaults.ts';
import { printJson } from '../print/output.ts';

/** Prints JSON about stored things. A vault's clear copies end with the process, so its own names are given. */
export function printStoredJson(value: unknown): void {
  printJson(value, (key, one) =>
    /^(file|path)$/.test(key) && typeof one === 'string' ? shownPath(one) : one,
  );
}
