/** A value to keep from the model. */
export interface Secret {
  value: string;
  /** Set for one as common as `postgres`: it is hidden only after this name. */
  name?: string;
  /** Such as `PORT=3000`: it is hidden only where a line starts that way. */
  ordinary?: true;
}

const SECRET_NAME =
  /secret|token(?![a-z])|passw|passphrase|credential|(api|access|private)_?key|(^|_)(key|pass|auth|salt|pin)$|_pwd$/i;
/** A name and its value, in a dotenv, INI, TOML, YAML or JSON file. */
const SETTING =
  /(?<![\w.-])([\w.-]{1,100})(?:["']?[ \t]*[=:]|(?<=password) )[ \t]*(?:"((?:\\.|[^"\\])*)"|'([^']*)'|([^\s{[].*))/g;
const URL_PASSWORD = /(?<=:\/\/[^\s/:@]{0,100}:)[^\s/@]+(?=@)/g;
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]*/g;
/** A line that is all one word, as in a PEM file. */
const LONE_WORD = /^[\w+/][\w+/-]{7,}={0,2}$/gm;
/** Too likely in other text to be hidden everywhere. */
const COMMON =
  /^(.{1,5}|[a-z]{6,7}|\d{6,7}|postgres|password|changeme|localhost|development|production|disabled|required)$/i;
const PATH = /^([.~]?\/[\w./-]*|[A-Z]:\\.*)$/;

/** What a secret file holds, whatever its format. */
export function secretsInFile(whole: string): Secret[] {
  const text = whole.replace(CERTIFICATE, '');
  const settings = [...text.matchAll(SETTING)].flatMap(
    ([, name = '', double, single, bare = '']) =>
      secretsOf(name, double ?? single ?? bare.replace(/\s#.*/, '').trim()),
  );
  const words = text.match(LONE_WORD) ?? [];
  return [
    ...settings,
    ...passwordsIn(text),
    ...[...randomRuns(text), ...words].map((value) => ({ value })),
  ];
}

/** Commands get the user's variables, with tokens for other programs among them. */
export function secretsInVariable(name: string, value = ''): Secret[] {
  const own = secretsOf(name, value).filter(({ ordinary }) => !ordinary);
  return [...own, ...passwordsIn(value)];
}

function secretsOf(name: string, value: string): Secret[] {
  if (!value) return [];
  const isPath = PATH.test(value) && randomRuns(value).length === 0;
  if (isPath || !SECRET_NAME.test(name))
    return [{ name, value, ordinary: true }];
  if (COMMON.test(value)) return [{ name, value }];
  // A key of several lines is printed with real line ends, or with escaped ones.
  return value
    .split(/\r?\n|\\n/)
    .filter((line) => !COMMON.test(line) && /^(?!-----)./.test(line))
    .map((line) => ({ value: line }));
}

function passwordsIn(text: string): Secret[] {
  return (text.match(URL_PASSWORD) ?? []).map((value) => ({
    value: COMMON.test(value) ? `:${value}@` : value,
  }));
}

/** Unlike `myapplication2`, a key is very long, or has digits among its letters. */
function randomRuns(text: string): string[] {
  return (text.match(/[a-z\d]{12,}/gi) ?? []).filter(
    (run) => run.length >= 20 || /\d[a-z]/i.test(run),
  );
}
