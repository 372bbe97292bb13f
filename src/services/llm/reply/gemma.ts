import { parseJson } from '../../../protocol/json.ts';

const QUOTE = '<|"|>';
const TOKEN = /\s*(?:<\|"\|>(.*?)<\|"\|>|([{}[\],:])|([^\s{}[\],:<]+))/sy;

/**
 * Reads the arguments that Gemma 4 writes: JSON with bare keys, and a token of
 * its own around raw strings. `json` is absent unless they are whole.
 */
export function readGemmaArguments(
  text: string,
  from: number,
): { json?: string; end: number } {
  const token = new RegExp(TOKEN);
  token.lastIndex = from;
  let json = '';
  let depth = 0;
  for (let match = token.exec(text); match; match = token.exec(text)) {
    const [whole, string, mark, word = ''] = match;
    if (whole.includes(QUOTE)) json += JSON.stringify(string);
    else if (mark) json += mark;
    else json += parseJson(word) === undefined ? JSON.stringify(word) : word;
    if (mark === '{') depth++;
    if (mark === '}' && --depth === 0) return { json, end: token.lastIndex };
  }
  return { end: text.length };
}
