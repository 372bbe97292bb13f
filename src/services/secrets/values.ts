/** A value to keep from the model. */
export interface Secret {
  value: string;
  /** Set for one as common as `postgres`: it is hidden only after this name. */
  name?: string;
  /** Such as `REGION=north`: it is hidden only where a line starts that way. */
  ordinary?: true;
  /** A common password: it is hidden only between an address's `:` and `@`. */
  inAddress?: true;
}

const SECRET_NAME =
  /secret|token(?![a-z])|passw|passphrase|credential|(api|access|private)_?key|(^|_)(key|pass|auth|salt|pin)$|_pwd$/i;
/** Such as `TOKEN_HEADER` or `SORT_KEY`, which sound secret but hold a plain word. */
const PLAIN_NAME =
  /(header|ur[il]|endpoint|type|method|mode|algorithm|hasher|backend|store|provider|driver|name|field|prefix|file|path|dir|expiry|expires(_?in)?|ttl|issuer|audience|scopes?|(sort|partition|primary|cache|routing)_?key)$/i;
/** A user's or a database's name, which development setups use as the password too. */
const OWN_NAME =
  /(?<=(?:user|name|db|database)["']? ?[=:] ?["']?|:\/\/)[\w-]+/gi;
/** A name and its value, in a dotenv, INI, TOML, YAML or JSON file. */
const SETTING =
  /(?<![\w.-])([\w.-]{1,100})(?:["']?[ \t]*[=:]|(?<=password) )[ \t]*(?:"((?:\\.|[^"\\])*)"|'([^']*)'|([^\s{[].*))/g;
const URL_PASSWORD = /(?<=:\/\/[^\s/:@]{0,100}:)[^\s/@]+(?=@)/g;
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]*/g;
/** A line that is all one word, as in a PEM file, unless it is a `shell_function`. */
const LONE_WORD = /^(?![a-z]+_[a-z_]+$)[\w+/][\w+/-]{7,}={0,2}$/gm;
/** Too likely in other text to be hidden everywhere. */
const COMMON =
  /^(.{1,5}|[a-z]{6,7}|\d{6,7}|postgres|password|changeme|localhost|development|production|disabled|required|optional|undefined)$/i;
const SWITCH = /^(true|false|yes|no|on|off|null|none)$/i;
/** What every project has, so that hiding it would only garble other files. */
const STOCK =
  /^(\d{1,5}|dev(elopment)?|prod(uction)?|test|staging|local|debug|info|warn|error|postgres|mysql|root|(https?:\/\/)?(localhost|127\.0\.0\.1|0\.0\.0\.0)(:\d+)?(\/[a-z/]*)?)$/i;
const PATH =
  /^([.~]?\/[\w./-]*|[A-Z]:\\.*|[\w./-]+\.(json|ya?ml|txt|pem|key|p12))$/;
const CAMEL_CASE = /^[a-z]*([A-Z][a-z]{2,})+$/;

/** What a secret file holds, whatever its format. */
export function secretsInFile(whole: string): Secret[] {
  const text = whole.replace(CERTIFICATE, '');
  const ownNames = new Set(text.match(OWN_NAME));
  const settings = [...text.matchAll(SETTING)].flatMap(
    ([, name = '', double, single, bare = '']) => {
      const value = double ?? single ?? bare.replace(/\s#.*/, '').trim();
      return secretsOf(name, value, ownNames);
    },
  );
  const words = text.match(LONE_WORD) ?? [];
  const runs = randomRuns(text.replace(LONE_WORD, ''));
  return [
    ...settings,
    ...passwordsIn(text, ownNames),
    ...[...runs, ...words].map((value) => ({ value })),
  ];
}

/** Commands get the user's variables, with tokens for other programs among them. */
export function secretsInVariable(name: string, value = ''): Secret[] {
  const ownNames = new Set(value.match(OWN_NAME));
  const own = secretsOf(name, value, new Set());
  return [
    ...own.filter(({ ordinary }) => !ordinary),
    ...passwordsIn(value, ownNames),
  ];
}

/** Whether a line is such as `PORT=3000`, which gives nothing away. */
export function isStockLine(line: string): boolean {
  const [, name, value = ''] = /^(?:export )?(\w+)=(.*)$/.exec(line) ?? [];
  return name !== undefined && isStock(name, value);
}

function isStock(name: string, value: string): boolean {
  return SWITCH.test(value) || (STOCK.test(value) && !isKey(name, value));
}

function isKey(name: string, value: string): boolean {
  if (!SECRET_NAME.test(name)) return false;
  const seemsPlain = PLAIN_NAME.test(name) || PATH.test(value);
  return !seemsPlain || randomRuns(value).length > 0;
}

function secretsOf(
  name: string,
  value: string,
  ownNames: ReadonlySet<string>,
): Secret[] {
  if (!value || isStock(name, value)) return [];
  if (!isKey(name, value)) return [{ name, value, ordinary: true }];
  if (COMMON.test(value) || ownNames.has(value)) return [{ name, value }];
  // A key of several lines is printed with real line ends, or with escaped ones.
  return value
    .split(/\r?\n|\\n/)
    .filter((line) => !COMMON.test(line) && /^(?!-----)./.test(line))
    .map((line) => ({ value: line }));
}

function passwordsIn(text: string, ownNames: ReadonlySet<string>): Secret[] {
  return (text.match(URL_PASSWORD) ?? []).map((value) =>
    COMMON.test(value) || ownNames.has(value)
      ? { value, inAddress: true }
      : { value },
  );
}

/** Unlike `myapplication2`, a key is very long, or has digits among its letters. */
function randomRuns(text: string): string[] {
  return (text.match(/[a-z\d]{12,}/gi) ?? []).filter(
    (run) =>
      (run.length >= 20 && !CAMEL_CASE.test(run)) || /\d[a-z]/i.test(run),
  );
}
