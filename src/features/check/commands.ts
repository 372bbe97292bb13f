/** Tells the commands that only verify a project from all others. */
import { isTestFile } from '../../services/code/languages.ts';
import { clausesOf } from '../../services/intent/index.ts';
import { NEGATION } from '../../services/intent/words.ts';

const TASK = `(?:tests?|check|lint|build|compile|type-?check|verify)(?::(?!fix|watch)w+)?`;
const VERIFIERS = new RegExp(
  `^(?:${[
    `(?:npm|pnpm|yarn|bun|deno|composer)(?: run| task)? ${TASK}`,
    String.raw`(?:make|just|rake|mix|swift|zig|dotnet|dart|flutter|bazel|sbt)(?: -\S+)* ${TASK}`,
    String.raw`(?:\./)?(?:mvnw?|gradlew?)(?: -\S+| clean)* ${TASK}`,
    String.raw`make(?: -j ?\d*)?(?: all)?$|cmake --build|node --test`,
    'cargo (?:test|build|check|clippy|nextest)|go (?:test|build|vet)',
    'pytest|unittest|doctest|tox|mypy|pyright|flake8|pylint|(?:ruff|biome) check',
    'jest|vitest|mocha|tsc|eslint|ctest|rspec|phpunit|shellcheck|golangci-lint',
  ].join('|')})(?:\\s|$)`,
);
const LAUNCHER =
  /^(?:[A-Z_]+=\S* +|(?:\S*\/)?(?:python[\d.]*|py)(?: -[BuWI]\S*)* -m +|(?:npx|bunx|(?:uv|poetry|pipenv) run|(?:pnpm|bundle) exec) +)*/;
const SCRIPT =
  /^(?:(?:\S*\/)?(?:python[\d.]*|py|node|bun|tsx|ruby|perl|php|bash|sh|pwsh)(?: -[A-Zu])* +(?!-)|(?=\.[\\/]))(\S+)/;
const VERIFYING_NAME =
  /(?:^|[\\/])(?:run[_-]?)?(?:tests?|checks?|lint|build|verify)(?:\.\w+)?$/i;
/** What makes a command of the right program do more, or never end. */
const DOES_MORE =
  /[;|<>`\n]|\$\(|(?<!&)&(?!&)|\s--?(?:fix|write|watch\w*|update\S*)\b|\b(?:deploy|publish|release|install|push)\b/i;

/** The command itself could not run, which says nothing of the project. */
export const UNAVAILABLE =
  /No module named '?(?:pytest|mypy|flake8|ruff|tox)\b|Missing script|No rule to make target|no makefile found|can't open file|file or directory not found/i;

/** Whether a command line runs tests, a build or a linter, and nothing else. */
export function isCheck(line: string): boolean {
  const command = line.replace(/ 2>&1\s*$/, '');
  if (DOES_MORE.test(command)) return false;
  const steps = command.split('&&').map((step) => step.trim());
  const work = steps.filter((step) => !/^cd \S+$/.test(step));
  return work.length > 0 && work.every(verifies);
}

function verifies(step: string): boolean {
  const command = step.replace(LAUNCHER, '');
  const script = SCRIPT.exec(command)?.[1];
  return VERIFIERS.test(command) || (!!script && isVerifyingScript(script));
}

export function isVerifyingScript(path: string): boolean {
  return isTestFile(path) || VERIFYING_NAME.test(path);
}

/** The first such command that a person has typed, and not warned against. */
export function checkIn(typed: string): string | undefined {
  const forbids = (clause: string): boolean =>
    /\b(?:skip|avoid|ignore)\b/i.test(clause) ||
    (NEGATION.test(clause) &&
      /\b(?:run|running|execute|use|using)\b.*(?:`|test|build|lint)|运行|执行|跑/i.test(
        clause,
      ));
  const clauses = clausesOf(typed).filter((one) => !forbids(one));
  const quoted = clauses
    .flatMap((one) => [...one.matchAll(/`([^`]+)`|"([^"]+)"|“([^”]+)”/g)])
    .map(([, ...forms]) => forms.join('').trim());
  return [...quoted, ...clauses.flatMap(bareCommands)].find(isCheck);
}

/** Without quotes, only words that cannot be prose count as arguments. */
function bareCommands(clause: string): string[] {
  const form =
    /(?<![\w./-])(?:(?:python[\d.]*(?: -m)?|node|sh|bash|cargo|go|(?:npm|pnpm|yarn|bun)(?: run)?) [\w./:-]*\w|pytest|\.\/[\w./-]*\w)(?: -[\w=-]+| [\w.-]*[./][\w./:-]*[\w/]| \.\/\.\.\.)*/g;
  return clause.replace(/`[^`]*`/g, '').match(form) ?? [];
}
