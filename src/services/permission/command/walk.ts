import {
  type AndOr,
  type Command,
  forEachChild,
  type ParameterExpansionPart,
  parse,
  type Redirect,
  type SyntaxNode,
} from 'unbash';
import type { Findings } from './findings.ts';
import { isDisk } from './paths.ts';
import { judgeSimple } from './simple.ts';
import { type Argument, expandWord, literal } from './words.ts';

// Bash evaluates a variable's text as arithmetic, where an array index can hold a command.
const EVALUATES = 'it evaluates a variable, which can run commands';

/** Finds every command in a line of POSIX shell. */
export function walkLine(line: string, found: Findings): void {
  found.spend(line.length >> 6);
  if (/[\0\r]/.test(line)) found.doubt('it has a control character');
  visit(parse(line), found);
}

function visit(node: SyntaxNode, found: Findings, guarded = false): void {
  found.descend(() => {
    if (node.type === 'AndOr') return visitChain(node, found);
    const before = found.folders;
    if (node.type === 'Redirected') {
      for (const child of [...node.redirects, node.command])
        visit(child, found);
      return found.mayBeIn(before);
    }
    inspect(node, found);
    forEachChild(node, (child) => {
      visit(child, found);
      if (mayBeSkipped(node)) found.mayBeIn(before);
    });
    if (node.type === 'Command') judgeCommand(node, found, guarded);
    if (/^(Subshell|CommandExpansion|ProcessSubstitution)$/.test(node.type))
      found.folders = before;
    if (
      /^(While|For|ArithmeticFor|Select)$/.test(node.type) &&
      found.folders.length > before.length
    )
      found.doubt('it changes folder in a loop');
  });
}

/** Whether a `cd` inside the node may leave the shell where it was. */
function mayBeSkipped(node: SyntaxNode): boolean {
  if (node.type === 'Statement') return node.background === true;
  return /^(Pipeline|If|Elif|Case|While|For|ArithmeticFor|Select|Function|Coproc)$/.test(
    node.type,
  );
}

function visitChain(chain: AndOr, found: Findings): void {
  const passed = new Set<string>();
  for (const [index, command] of chain.commands.entries()) {
    if (chain.operators[index - 1] === '||') found.mayBeIn([...passed]);
    const before = found.folders;
    for (const folder of before) passed.add(folder);
    visit(command, found, chain.operators[index] === '&&');
    if (chain.operators[index - 1] === '||') found.mayBeIn(before);
  }
  found.mayBeIn([...passed]);
}

function inspect(node: SyntaxNode, found: Findings): void {
  switch (node.type) {
    case 'Script':
      if (node.errors?.length)
        found.hide(`it has a syntax error: ${node.errors[0]?.message}`);
      break;
    case 'CommandExpansion':
    case 'ProcessSubstitution':
      if (!node.script) found.hide('a substitution cannot be read');
      break;
    case 'AnsiCQuoted':
      if (node.text.includes("\\'"))
        found.hide('shells disagree on where its quotes end');
      break;
    case 'Redirect':
      judgeRedirect(node, found);
      break;
    case 'FileDescriptorVariable':
      judgeVariable(node.name, found);
      break;
    case 'For':
    case 'Select':
      judgeVariable(node.name.value, found);
      for (const arg of node.wordlist?.flatMap((word) =>
        expandWord(word, found),
      ) ?? []) {
        for (const path of arg.values) found.note('named', path);
      }
      break;
    case 'Function':
    case 'Coproc':
      found.doubt('it defines a function or coprocess');
      break;
    case 'Assignment':
      if (node.index || node.value.type === 'ArrayValue') found.hide(EVALUATES);
      break;
    case 'ArithmeticWord':
      if (!/^\d+$/.test(node.value)) found.hide(EVALUATES);
      break;
    case 'ArithmeticCommandExpansion':
      found.hide(EVALUATES);
      break;
    case 'TestCommand':
      found.doubt('it has a [[ ]] test');
      if (
        /"operator":"-(eq|ne|[lg][te]|v)"/.test(JSON.stringify(node.expression))
      )
        found.hide(EVALUATES);
      break;
    case 'ParameterExpansion':
      judgeParameter(node, found);
      break;
  }
}

function judgeParameter(
  { parameter, prefix, index, operation }: ParameterExpansionPart,
  found: Findings,
): void {
  const indirect =
    prefix === '!' || (index && !/^(\d+|[@*])$/.test(index.text));
  const computed =
    operation?.type === 'Slice' &&
    !/^[\d\s-]*$/.test(operation.offset.text + (operation.length?.text ?? ''));
  const odd =
    operation?.type === 'Transform' ||
    operation?.type === 'Unknown' ||
    !/^(\w+|[@*#?$!-])$/.test(parameter);
  if (indirect || computed || odd) found.hide(EVALUATES);
  if (operation?.type === 'Default' && operation.operator.endsWith('='))
    judgeVariable(parameter, found);
}

/** Shells and programs obey upper-case variables, and a few others. */
function judgeVariable(name: string, found: Findings): void {
  if (!/^[a-z][a-z\d_]*$/.test(name) || /path$|_proxy$|^npm_/.test(name))
    found.doubt(`setting ${name} can change what later commands do`);
}

function judgeRedirect({ operator, target }: Redirect, found: Findings): void {
  if (!target || (operator.endsWith('&') && /^(\d+-?|-)$/.test(target.value)))
    return;
  for (const arg of expandWord(target, found)) {
    if (!arg.known) found.doubt(`the file ${arg.text} is not known`);
    for (const path of arg.values) {
      if (/^\/dev\/(tcp|udp)\//.test(path))
        found.doubt('it opens a network connection');
      found.note(operator === '<' ? 'reads' : 'writes', path);
      if (operator !== '<' && [path, ...found.locate(path)].some(isDisk))
        found.catastrophe ??= `the disk ${path}`;
    }
  }
}

function judgeCommand(
  command: Command,
  found: Findings,
  guarded: boolean,
): void {
  const assignments = command.prefix.filter(
    (item) => item.type === 'Assignment',
  );
  if (!command.name) {
    for (const { name } of assignments) judgeVariable(name, found);
    return;
  }
  const words = [...assignments, command.name, ...command.args].flatMap(
    (word): Argument[] => {
      if (word.type === 'Word') return expandWord(word, found);
      return [
        literal(
          word.value.type === 'Word'
            ? `${word.name}=${word.value.value}`
            : word.text,
        ),
      ];
    },
  );
  const redirects = command.redirects.filter(
    (redirect) => redirect.type === 'Redirect',
  );
  // To dash, `a &> file b` is two commands.
  const lastWord = command.args.at(-1) ?? command.name;
  if (
    redirects.some(
      ({ operator, pos }) => operator.startsWith('&') && pos < lastWord.pos,
    )
  )
    found.hide('shells disagree on words after &>');
  const before = found.folders;
  judgeSimple(words, found, {
    guarded,
    walkLine: (line) => walkLine(line, found),
  });
  // A redirection that fails skips its command.
  if (!guarded && redirects.some(({ target }) => target?.value !== '/dev/null'))
    found.mayBeIn(before);
}
