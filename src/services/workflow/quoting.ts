import { ExpressionError } from './syntax.ts';

type Syntax = 'posix' | 'powershell' | 'cmd';
export type Dialect = Syntax | 'powershell5';
type Quote = '' | "'" | '"';

/**
 * For each kind of open quote, one piece of a command that surely does nothing
 * to quoting but open or close it. The rest (here-documents, backticks,
 * arithmetic) has rules of its own, so no value may follow it.
 */
const PIECES: Record<Syntax, Record<Quote, RegExp>> = {
  posix: {
    '': /\\[^\n]|(?<=\s)\\\n|\$\{\w+\}|\$[#?$]|\$(?=[\w@*!-]|\((?!\())|(?<=^|[\s;&|])#[^\n]*\n|<<<|(?!<<|\(\(|\[\[|(?<=\w)\[|(?<=^|[\s;&|()<>])#)[^\\$`]/y,
    "'": /[\s\S]/y,
    '"': /\\[\s\S]|\$\{\w+\}|\$\([\w ./=+%-]*\)|\$(?=[^({[\\])|[^\\$`]/y,
  },
  powershell: {
    '': /`[\s\S]|\$(?=[\w?(])|(?<=^|\s)#[^\r\n]*\r?\n|(?!@['"]|--%)[^`$#\u2018-\u201e]/y,
    "'": /[^\u2018-\u201e]/y,
    '"': /`[\s\S]|\$\{\w+\}|\$[\w:]+(?=[^\w:])|[^`$\u2018-\u201e]/y,
  },
  cmd: {
    '': /\^.|%\w+%|[^^%]/y,
    "'": /[\s\S]/y,
    '"': /%\w+%|[^%]/y,
  },
};

/** Which quote is open at each gap between `texts`. Throws if it is unsure. */
export function openQuotes(texts: string[], dialect: Dialect): Quote[] {
  let quote: Quote = '';
  return texts.slice(0, -1).map((text, index) => {
    // A letter stands for the value before, which this text may continue.
    quote = scan(index === 0 ? text : `x${text}`, quote, dialect);
    return quote;
  });
}

function scan(text: string, open: Quote, dialect: Dialect): Quote {
  let quote = open;
  for (let at = 0; at < text.length; ) {
    const pattern =
      PIECES[dialect === 'powershell5' ? 'powershell' : dialect][quote];
    pattern.lastIndex = at;
    const piece = pattern.exec(text)?.[0];
    if (piece === undefined) {
      throw new ExpressionError(
        `a value cannot be quoted safely after "${text.slice(at, at + 2).trim()}" in a command. Put it in a shell variable at the start, and use that`,
      );
    }
    const opens = piece === '"' || (piece === "'" && dialect !== 'cmd');
    if (piece === quote) quote = '';
    else if (!quote && opens) quote = piece;
    at += piece.length;
  }
  return quote;
}

/** `value` as data, at a place in a command where `open` is the open quote. */
export function quoted(value: string, open: Quote, dialect: Dialect): string {
  if (value.includes('\0')) {
    throw new ExpressionError('a command cannot hold a NUL character');
  }
  switch (dialect) {
    case 'posix':
      return `${open}'${value.replaceAll("'", "'\\''")}'${open}`;
    case 'powershell':
      return quotedForPowerShell(value, open);
    case 'powershell5':
      // It hands these to a program unescaped, which then splits the argument.
      if (value.includes('"') || (value.endsWith('\\') && /\s/.test(value))) {
        throw new ExpressionError(
          'Windows PowerShell 5 cannot pass on a value with ", or with a space and a last backslash. Use Git Bash or PowerShell 7',
        );
      }
      return quotedForPowerShell(value, open);
    case 'cmd':
      return quotedForCmd(value, open);
  }
}

/** PowerShell takes typographic quotes for quotes too. */
function quotedForPowerShell(value: string, open: Quote): string {
  if (open === '"') return value.replace(/[`$"\u201c-\u201e]/g, '`$&');
  const escaped = value.replace(/['\u2018-\u201b]/g, '$&$&');
  return open ? escaped : `'${escaped}'`;
}

function quotedForCmd(value: string, open: Quote): string {
  if (/["%!\r\n]/.test(value)) {
    throw new ExpressionError(
      'cmd cannot quote a value with ", %, ! or a line break. Use Git Bash or PowerShell',
    );
  }
  // A backslash before the closing quote would escape it.
  return `${open}"${value.replace(/(?<!\\)\\+$/, '$&$&')}"${open}`;
}
