const MAX_STEPS = 12;
const NUMBERED =
  /^([ \t]*)(?:#+ )?\**(?:step ?\d+[.:)]?|\d+(?:[.):](?!\d)|[、．）]))\**[ \t]*(\S.*)$/gim;
const BULLETED = /^([ \t]*)[-*•] (?:\[ \] )?(\S.*)$/gm;
const CODE_BLOCK = /^[ \t]*```.*?^[ \t]*```/gms;

/** The outermost list in a reply. Without one, the whole task is one step. */
export function stepsOf(plan: string): string[] {
  const prose = plan.replace(CODE_BLOCK, '');
  const numbered = itemsOf(prose, NUMBERED);
  const steps = numbered.length > 0 ? numbered : itemsOf(prose, BULLETED);
  if (steps.length === 0) return ['Do what the user asked'];
  const rest = steps.splice(MAX_STEPS - 1);
  return rest.length > 0 ? [...steps, rest.join('; ')] : steps;
}

export function reportsFailure(reply: string): boolean {
  return (
    /^[\s*#]*(?:FAILED\b|[Ff]ailed\**[:：])/.test(reply) ||
    /^[*# ]*FAILED\**[:：]/m.test(reply)
  );
}

function itemsOf(text: string, pattern: RegExp): string[] {
  const items = [...text.matchAll(pattern)];
  const outermost = items[0]?.[1]?.length ?? 0;
  return items
    .filter(([, indent = '']) => indent.length <= outermost)
    .map(([, , item = '']) => item.replaceAll('**', '').trim());
}
