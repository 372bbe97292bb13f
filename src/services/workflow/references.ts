import { isObject } from '../../protocol/json.ts';
import { findSpelling } from '../../protocol/words.ts';
import type { Path } from './document.ts';
import { operationOf, toText } from './expression.ts';
import { openQuotes } from './quoting.ts';
import {
  type LoopStep,
  RESULT_FIELDS,
  type Step,
  type Workflow,
} from './schema.ts';
import {
  ExpressionError,
  type Node,
  operandsOf,
  parseExpression,
  splitTemplate,
} from './syntax.ts';

export type Report = (path: Path, message: string) => void;

export interface KnownTool {
  name: string;
  companions?: readonly string[];
}

/** Where a value is written, and the loops around it. */
interface Place {
  path: Path;
  loops: LoopStep[];
}

const RESERVED = ['inputs', 'steps', 'loop', 'true', 'false', 'null', 'this'];
const EXPRESSION_KEYS = ['if', 'that', 'condition', 'while', 'over', 'max'];
const NESTING_KEYS = ['steps', 'then', 'else'];

/** Checks what a schema cannot: that every name and expression makes sense. */
export class References {
  private readonly ids = new Set<string>();

  constructor(
    private readonly workflow: Workflow,
    private readonly report: Report,
    private readonly tools?: readonly KnownTool[],
  ) {}

  check(): void {
    const all = [...walk(this.workflow.steps, { path: ['steps'], loops: [] })];
    // Ids come first, since a loop's condition may read a later step.
    for (const [step, place] of all) this.checkStructure(step, place);
    for (const [step, place] of all) this.checkValues(step, place);
    for (const [name, text] of Object.entries(this.workflow.outputs)) {
      this.checkTemplates(text, { path: ['outputs', name], loops: [] });
    }
  }

  private checkStructure(step: Step, { path, loops }: Place): void {
    if (step.id && this.ids.has(step.id)) {
      this.report([...path, 'id'], `duplicate step id "${step.id}"`);
    }
    if (step.id) this.ids.add(step.id);
    if (step.type === 'break' && loops.length === 0) {
      this.report(path, '"break" is outside a loop');
    }
    if (step.type === 'tool' && step.tool)
      this.checkTool(step.tool, [...path, 'tool']);
    if (step.type === 'agent')
      for (const name of step.tools ?? [])
        this.checkTool(name, [...path, 'tools']);
    if (step.type !== 'loop') return;
    if (step.while !== undefined && step.over !== undefined) {
      this.report(path, 'a loop takes "while" or "over", not both');
    }
    if (step.as && step.over === undefined) {
      this.report([...path, 'as'], '"as" needs "over"');
    } else if (step.as && RESERVED.includes(step.as)) {
      this.report([...path, 'as'], `"${step.as}" is a reserved name`);
    }
  }

  /** Only a run can tell which tools an MCP server has. */
  private checkTool(name: unknown, path: Path): void {
    if (!this.tools || typeof name !== 'string' || /^mcp__/i.test(name)) return;
    const names = this.tools.flatMap((one) => [
      one.name,
      ...(one.companions ?? []),
    ]);
    if (!findSpelling(names, name)) this.report(path, `unknown tool "${name}"`);
  }

  private checkValues(step: Step, place: Place): void {
    for (const [key, value] of Object.entries(step)) {
      if (NESTING_KEYS.includes(key) || key === 'schema') continue;
      const at = within(key === 'while' ? inside(step, place) : place, key);
      if (EXPRESSION_KEYS.includes(key) && typeof value === 'string') {
        this.checkExpression(value, at);
      } else {
        this.checkTemplates(value, at, key === 'verify');
      }
    }
  }

  private checkTemplates(value: unknown, place: Place, command = false): void {
    if (typeof value === 'string') {
      this.attempt(place, () => {
        const { texts, expressions } = splitTemplate(value);
        for (const each of expressions) this.checkExpression(each, place);
        if (command) openQuotes(texts, 'posix');
      });
    } else if (typeof value === 'object' && value !== null) {
      for (const [key, inner] of Object.entries(value)) {
        const at = within(place, Array.isArray(value) ? Number(key) : key);
        this.checkTemplates(inner, at, key === 'command');
      }
    }
  }

  private checkExpression(expression: string, place: Place): void {
    this.attempt(place, () =>
      this.checkNode(parseExpression(expression), place),
    );
  }

  private checkNode(node: Node, place: Place): void {
    operationOf(node);
    for (const operand of operandsOf(node)) this.checkNode(operand, place);
    const names = namesOf(node);
    if (!names) return;
    const name = names.at(-1) ?? '';
    const choices = this.choicesAfter(names.slice(0, -1), place.loops);
    if (!choices || choices.names.includes(name)) return;
    throw new ExpressionError(
      `unknown ${choices.kind} "${name}". Known here: ${choices.names.slice(0, 20).join(', ') || 'none'}`,
    );
  }

  /** Undefined where only the run can tell, as inside a step's `json`. */
  private choicesAfter(
    [root, ...rest]: string[],
    loops: LoopStep[],
  ): { kind: string; names: string[] } | undefined {
    if (root === undefined) {
      const local = loops.flatMap(({ as }) => (as ? ['loop', as] : ['loop']));
      return { kind: 'name', names: ['inputs', 'steps', ...new Set(local)] };
    }
    if (root === 'steps' && rest.length === 1) {
      return { kind: 'result field', names: RESULT_FIELDS };
    }
    if (rest.length > 0) return undefined;
    if (root === 'steps') return { kind: 'step', names: [...this.ids] };
    if (root === 'loop') return { kind: 'field', names: ['index', 'item'] };
    if (root !== 'inputs') return undefined;
    return { kind: 'input', names: Object.keys(this.workflow.inputs) };
  }

  private attempt(place: Place, check: () => void): void {
    try {
      check();
    } catch (error) {
      if (!(error instanceof ExpressionError)) throw error;
      this.report(place.path, error.message);
    }
  }
}

/** `steps.a.ok` as its three names; undefined if one is computed. */
function namesOf(node: Node): string[] | undefined {
  if (node.type === 'Identifier') return [node.name];
  if (node.type !== 'MemberExpression') return undefined;
  if (node.computed && node.property.type !== 'Literal') return undefined;
  const owner = namesOf(node.object as Node);
  const { name, value } = node.property;
  return owner && [...owner, toText(name ?? value)];
}

function* walk(steps: Step[], parent: Place): Generator<[Step, Place]> {
  for (const [index, step] of steps.entries()) {
    // What a step of an unknown type holds has been held to no schema.
    if (!isObject(step as unknown)) continue;
    const place = within(parent, index);
    yield [step, place];
    for (const [key, value] of Object.entries(step)) {
      if (!NESTING_KEYS.includes(key) || !Array.isArray(value)) continue;
      yield* walk(value as Step[], within(inside(step, place), key));
    }
  }
}

function within(place: Place, key: PropertyKey): Place {
  return { ...place, path: [...place.path, key] };
}

function inside(step: Step, place: Place): Place {
  if (step.type !== 'loop') return place;
  return { ...place, loops: [...place.loops, step] };
}
