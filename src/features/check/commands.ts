/** Tells the commands that only verify a project from all others. */
import { basename } from 'node:path';
import { isTestFile } from '../../services/code/languages.ts';
import { clausesOf } from '../../services/intent/index.ts';
import { NEGATION } from '../../services/intent/words.ts';

const TASK = String.raw`(?:tests?|check|lint|build|compile|type-?check|verify)(?::(?!fix|watch|update)[\w:-]+)?`;
const VERIFIERS = new RegExp(
  `^(?:${[
    `(?:npm|pnpm|yarn|bun|deno|composer)(?: run| task)? ${TASK}`,
    // Each further word would be another target.
    String.raw`(?:make|just|rake)(?: -\S+)* ${TASK}(?: (?:-\S+|\w+=\S+|${TASK}))*$`,
    String.raw`(?:mix|swift|zig|dotnet|dart|flutter|bazel|sbt)(?: -\S+)* ${TASK}`,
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
  /[;|<>`\n]|\$\(|(?<!&)&(?!&)|\s--?(?:fix|write|watch\w*|update\S*)\b|(?:jest|vitest|test).* -u\b|\s(?:deploy|publish|release|install|push)(?:\s|$)/i;

const OUTCOME =
  /\b(?:fail\w*|pass\w*|red|green|broken|errors?|crash\w*)\b|失败|通过|报错/i;
/** Without backticks, only words that cannot be prose count as arguments. */
const BARE_COMMAND =
  /(?<![\w./-]|&& )(?:cd \S+ && )?(?:(?:python[\d.]*(?: -m)?|node|sh|bash|cargo|go|(?:npm|pnpm|yarn|bun)(?: run)?) [\w./:-]*\w|make \w+(?="? (?:fails|is))|pytest|\.\/[\w./-]*\w)(?: (?:-[kmpt]|-run|--filter) \w+| -[\w=-]+| [\w.-]*[./_][\w./:-]*[\w/]| \.\/\.\.\.)*/g;

/** The command itself could not run, which says nothing of the project. */
export const UNAVAILABLE =
  /No module named '?(?:pytest|mypy|flake8|ruff|tox)\b|Missing script|No rule to make target|no makefile found|can't open file|file or directory not found/i;

/** What the model puts around a command to limit its time or its output. */
export function withoutLimits(line: string): string {
  return line
    .replace(/(^|&& )timeout \d+\w? /, '$1')
    .replace(/(?: 2>&1)? *\| *(?:tail|head)(?: -\w+)?(?: \d+)?$/, '');
}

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
  return isTestFile(basename(path)) || VERIFYING_NAME.test(path);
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
  const inCode = clauses.flatMap((one) => one.match(/(?<=`)[^`]+(?=`)/g) ?? []);
  // Outside backticks it may be only a mention, unless it is said to fail.
  const inProse = clauses
    .filter((one) => OUTCOME.test(one))
    .flatMap((one) => one.replace(/`[^`]*`/g, '').match(BARE_COMMAND) ?? []);
  return [...inCode, ...inProse].map((one) => one.trim()).find(isCheck);
}
