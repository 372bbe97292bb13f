import { looksSecret } from '../secrets/shapes.ts';

const LEFT_OUT = '…';
const SECRET_OPTION =
  /^--?[\w-]*(pass|secret|token|key|auth|user|header)|^-[puH]$/i;

/**
 * A command's programs, options and plain words. Quoted text, here-documents,
 * what is echoed and the values of variables may be contents or secrets.
 */
export function outlineOfCommand(command: string): string {
  const [beforeInput = ''] = command.slice(0, 4000).split(/<<|@['"]\r?\n/, 1);
  const words = beforeInput
    .replace(/'[^']*(?:'|$)|"(?:\\.|[^"\\])*(?:"|$)/gs, LEFT_OUT)
    .replace(
      /\b(echo|printf|Write-\w+|-Value)\s[^|;&>\n]*/gi,
      `$1 ${LEFT_OUT} `,
    )
    .trim()
    .split(/\s+/);
  return words
    .map((word, at) => {
      if (
        SECRET_OPTION.test(words[at - 1] ?? '') &&
        !/^-/.test(word) &&
        !words[at - 1]?.includes('=')
      )
        return LEFT_OUT;
      const plain = word.includes('://')
        ? withoutSecrets(word)
        : word.replace(/(=|^-p(?=.)).+/, `$1${LEFT_OUT}`);
      return looksSecret(plain.replace(`=${LEFT_OUT}`, ''), (value) => value)
        ? LEFT_OUT
        : plain;
    })
    .join(' ');
}

/** An address without its user, password, query and fragment. */
export function withoutSecrets(address: string): string {
  return address.replace(/(?<=:\/\/)[^/]*@/, '').replace(/[?#].*/s, '');
}
