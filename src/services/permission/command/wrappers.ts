import type { Findings } from './findings.ts';
import type { Argument } from './words.ts';

interface Wrapper {
  /** Options that stand alone, and those that take the next word. Any other hides the program. */
  flags?: RegExp;
  valued?: RegExp;
  /** How many operands come before the program. */
  operands?: number;
  /** The program does just what it would do by itself. */
  transparent?: boolean;
}

const SUDO: Wrapper = {
  flags: /^(-[AEHknSb]+|--(user|group|preserve-env)(=.*)?(?<!user|group))$/,
  valued: /^(-[ugp]|--user|--group)$/,
};

const WRAPPERS = new Map<string, Wrapper>([
  ['sudo', SUDO],
  ['doas', SUDO],
  [
    'env',
    {
      flags: /^(-i?|--ignore-environment|--unset=.*)$/,
      valued: /^(-u|--unset)$/,
    },
  ],
  ['command', { flags: /^-p$/, transparent: true }],
  ['builtin', { transparent: true }],
  ['exec', { flags: /^-[cl]+$/, valued: /^-a$/ }],
  ['nohup', {}],
  ['setsid', { flags: /^-[cfw]+$/ }],
  ['busybox', {}],
  ['stdbuf', { flags: /^-[ioe].+$/, valued: /^-[ioe]$/, transparent: true }],
  ['time', { flags: /^-[pvl]$/, valued: /^-f$/, transparent: true }],
  [
    'nice',
    {
      flags: /^(-n?-?\d+|--adjustment=.*)$/,
      valued: /^-n$/,
      transparent: true,
    },
  ],
  ['ionice', { flags: /^-[cn]\d$/, valued: /^-[cn]$/ }],
  [
    'timeout',
    {
      flags:
        /^(-v|-[sk].+|--foreground|--preserve-status|--(signal|kill-after)=.*)$/,
      valued: /^(-[sk]|--signal|--kill-after)$/,
      operands: 1,
      transparent: true,
    },
  ],
  [
    'xargs',
    {
      flags: /^(-[0rtx]+|-[nPLIds].+|--null|--no-run-if-empty|--max-\w+=.*)$/,
      valued: /^-[nPLIdsa]$/,
    },
  ],
]);

interface Unwrapped {
  inner: Argument[];
  transparent: boolean;
}

/** The command that a wrapper such as `sudo` or `timeout` runs. */
export function unwrap(
  program: string,
  args: Argument[],
  found: Findings,
): Unwrapped | undefined {
  const wrapper = WRAPPERS.get(program);
  if (
    !wrapper ||
    (program === 'command' && /^-[vV]$/.test(args[0]?.text ?? ''))
  )
    return undefined;
  const texts = args.map((arg) => arg.text);
  let at = 0;
  for (let option = texts[0]; option?.startsWith('-'); option = texts[at]) {
    at += wrapper.valued?.test(option) ? 2 : 1;
    if (option === '--') break;
    if (!wrapper.valued?.test(option) && !wrapper.flags?.test(option))
      found.hide(`${program} ${option} is not understood`);
  }
  at += wrapper.operands ?? 0;
  if (!args.slice(0, at).every(isFixed))
    found.hide(`the options of ${program} are not known`);
  const inner = args.slice(at);
  if (inner.length === 0) return undefined;
  return {
    inner: program === 'xargs' ? withInput(inner, texts.slice(0, at)) : inner,
    transparent: wrapper.transparent === true,
  };
}

export function isFixed(arg: Argument): boolean {
  return arg.known && arg.values.length === 1 && arg.values[0] === arg.text;
}

function withPlaceholder(command: Argument[], placeholder: string): Argument[] {
  return command.map((arg) =>
    arg.text.includes(placeholder) ? { ...arg, known: false } : arg,
  );
}

function withInput(command: Argument[], options: string[]): Argument[] {
  const at = options.findIndex((option) => option.startsWith('-I'));
  const placeholder = options[at]?.slice(2) || (at >= 0 && options[at + 1]);
  return placeholder
    ? withPlaceholder(command, placeholder)
    : [...command, { text: '', known: false, values: [] }];
}

/** The commands of find's `-exec` and its kin. */
export function commandsOfFind(args: Argument[]): Argument[][] {
  const commands: Argument[][] = [];
  let open: Argument[] | undefined;
  for (const arg of args) {
    if (!open && /^-(exec|ok)(dir)?$/.test(arg.text)) {
      open = [];
      commands.push(open);
    } else if (
      arg.text === ';' ||
      (arg.text === '+' && open?.at(-1)?.text === '{}')
    )
      open = undefined;
    else open?.push(arg);
  }
  return commands.map((command) => withPlaceholder(command, '{}'));
}

/** The words that a shell, `eval` or the like runs as shell code. */
export function shellCode(
  program: string,
  args: Argument[],
  found: Findings,
): Argument[] {
  if (program === 'eval')
    return args.filter((arg, at) => at > 0 || arg.text !== '--');
  if (program === 'trap')
    return args.filter((arg) => !arg.text.startsWith('-')).slice(0, 1);
  if (
    /^(alias|watch|su|flock|chroot|parallel|source|\.|let|fish|pwsh|powershell|cmd)$/.test(
      program,
    )
  ) {
    found.hide(`${program} runs commands that cannot be checked`);
  }
  if (!/^(ba|da|z|k|a|mk)?sh$/.test(program)) return [];
  const at = args.findIndex(
    (arg, index) =>
      !/^[-+]/.test(arg.text) &&
      !/^[-+]\w*[oO]$/.test(args[index - 1]?.text ?? ''),
  );
  const options = args.slice(0, Math.max(at, 0)).map((arg) => arg.text);
  if (options.some((option) => /^-\w*c/.test(option)))
    return args.slice(at, at + 1);
  const script = args[at];
  if (
    !script?.known ||
    script.text.startsWith('/dev/') ||
    options.some((option) => /^-\w*s|^--(rc|init)/.test(option))
  ) {
    found.hide(`${program} runs commands that cannot be checked`);
  }
  return [];
}
