import { basename, dirname } from 'node:path';
import { messageOf, UsageError } from '../../platform/errors.ts';
import { isFile } from '../../platform/find-file.ts';
import { isInside, realPath, resolvePath } from '../../platform/paths.ts';
import { checkSmallFile, readUserText } from '../../platform/user-text.ts';
import { proseOf } from '../../services/code/markdown.ts';
import type { Permissions } from '../../services/permission/permissions.ts';
import { fileOf, isStored } from '../../services/storage/blobs.ts';
import { inClear } from '../../services/storage/vaults.ts';
import { parseRule, type RuleScope } from './scope.ts';
import { type InstructionSource, rootOf } from './sources.ts';

/** A file that was read. What it imports follows it, with the same scope. */
export interface Instruction extends InstructionSource {
  text: string;
  scope: RuleScope;
  importedBy?: string;
}

export interface Skipped {
  path: string;
  reason: string;
}

const MAX_IMPORT_DEPTH = 5;
const MAX_IMPORTS = 200;
const IMPORT = /(?<=^|[\s(*])@((?:\\ |[^\s`*])+)/g;
const INLINE_CODE = /(`+)[^`\n].*?\1/g;
const MARKDOWN = /\.mdc?$/i;

/** Reads instruction files and their imports, each once. */
export class Loader {
  readonly skipped: Skipped[] = [];
  private readonly root: string;
  private readonly seen = new Set<string>();
  private imports = 0;

  /** Files of `known` are not read again. */
  constructor(
    private readonly permissions: Permissions,
    known: readonly Instruction[] = [],
  ) {
    this.root = rootOf(permissions.places.cwd);
    for (const { path } of known) this.seen.add(realPath(path));
  }

  /** With `strict`, a main file that cannot be read stops the turn: its rules may matter. */
  async load(
    sources: readonly InstructionSource[],
    strict = false,
  ): Promise<Instruction[]> {
    const all: Instruction[] = [];
    for (const source of sources) {
      const { path, format } = source;
      if (!this.mayLoad(source)) continue;
      try {
        const { scope, body } = parseRule(format, await this.read(path));
        const own = { ...source, scope, text: body };
        if (scope.when === 'always') this.seen.add(realPath(path));
        const isCopy = all.some(
          (one) =>
            one.text === body &&
            one.scope.when === 'always' &&
            dirname(one.path) === dirname(path),
        );
        if (body && !isCopy) all.push(own, ...(await this.importsOf(own, 1)));
      } catch (error) {
        if (!strict || format !== 'plain') this.skip(path, messageOf(error));
        else
          throw new UsageError(
            `Cannot use the instructions in ${path}: ${messageOf(error)}. Mend it, or set MINICODE_AGENT_INSTRUCTIONS=off.`,
          );
      }
    }
    return all;
  }

  private mayLoad({ path, base, personal }: InstructionSource): boolean {
    const target = realPath(path);
    if (this.seen.has(target)) return false;
    if (personal) return true;
    // A cloned link could otherwise send any file of the user's to the model.
    if (!isInside(this.root, target) && !isInside(base, target))
      return this.skip(path, 'it links out of the project');
    if (!isFile(target)) return false;
    const isLink = target !== path;
    const rule = this.permissions.book.forPath('deny', 'Read', path);
    if (rule) return this.skip(path, `the rule ${rule.text} denies it`);
    return (
      !isLink ||
      this.permissions.mayRead(target) ||
      this.skip(path, 'it links to a protected file')
    );
  }

  private async read(path: string): Promise<string> {
    checkSmallFile(path);
    const text = (await readUserText(path)).replace(/\r\n?/g, '\n').trim();
    if (text.includes('\0')) throw new Error('it is not text');
    return text;
  }

  private async importsOf(
    parent: Instruction,
    depth: number,
  ): Promise<Instruction[]> {
    const all: Instruction[] = [];
    for (const path of this.namedIn(parent)) {
      const target = realPath(path);
      const known = [parent, ...all].some((one) => one.path === path);
      if (known || this.seen.has(target)) continue;
      try {
        if (depth > MAX_IMPORT_DEPTH)
          throw new Error(`imports go ${MAX_IMPORT_DEPTH} deep at most`);
        if (++this.imports > MAX_IMPORTS)
          throw new Error(`there are over ${MAX_IMPORTS} imports`);
        await this.checkImport(path, parent);
        const text = await this.read(path);
        // What a rule imports for some paths may be wanted for others too.
        if (parent.scope.when === 'always') this.seen.add(target);
        const own = { ...parent, path, text, importedBy: parent.path };
        all.push(own, ...(await this.importsOf(own, depth + 1)));
      } catch (error) {
        this.skip(path, `${messageOf(error)} (imported by ${parent.path})`);
      }
    }
    return all;
  }

  /** An `@` that names no file is text, such as `@types/node`. */
  private namedIn({ path, text }: Instruction): string[] {
    if (!text.includes('@')) return [];
    const prose = proseOf(text)
      .replace(INLINE_CODE, '')
      .replace(/<!--.*?(-->|$)/gs, '');
    const { home } = this.permissions.places;
    return [...prose.matchAll(IMPORT)].flatMap(([, word = '']) => {
      const whole = word.replaceAll('\\ ', ' ').replace(/#.*/, '');
      const name = whole.replace(/[,;:!?)，。；：、）].*|\.+$/, '');
      const paths = [whole, name].map((one) =>
        resolvePath(one.replaceAll('\\', '/'), dirname(path), home),
      );
      const found = paths.find((one) => isStored(one) && isFile(fileOf(one)));
      if (found) return inClear(found);
      return MARKDOWN.test(name) ? paths.slice(1) : [];
    });
  }

  /**
   * Read's rules. Nobody is asked, but to name a file in one's own instructions
   * answers the question that its place alone would raise.
   */
  private async checkImport(
    path: string,
    { personal, base }: Instruction,
  ): Promise<void> {
    if (!isFile(path)) throw new Error('there is no such file');
    const { permissions } = this;
    const { decision, reason, source, rules } = await permissions.judge(
      'Read',
      [{ kind: 'read', path }],
    );
    if (decision !== 'allow' && source === 'rule') throw new Error(reason);
    const target = realPath(path);
    // `~/.claude` is protected for the logins in it, not for its Markdown.
    if (
      personal &&
      isInside(realPath(personal), target) &&
      MARKDOWN.test(basename(target))
    )
      return;
    if (!permissions.mayRead(path)) throw new Error('it is a protected file');
    const isNear = [this.root, base].some((one) => isInside(one, target));
    if (decision === 'allow' || personal || isNear) return;
    const advice = rules[0] ? `, which the rule ${rules[0]} would allow` : '';
    throw new Error(`it is outside the project${advice}`);
  }

  private skip(path: string, reason: string): false {
    this.skipped.push({ path, reason });
    return false;
  }
}
