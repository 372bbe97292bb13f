/** `plain` is prose, code and all else whose `#` starts no heading. */
export type Syntax = 'markdown' | 'plain';

/** Lines that belong together, with the blank lines after them. */
export interface Block {
  text: string;
  heading?: { level: number; title: string };
}

const MAX_TITLE = 200;

/** Joined, the blocks are the text. Its lines end in LF. */
export function blocksOf(text: string, syntax: Syntax): Block[] {
  return syntax === 'markdown'
    ? markdownBlocks(text)
    : // Paragraphs and top-level code both start at the margin, after a gap.
      text.split(/(?<=\n\n)(?=[^\s})\]])/).map((one) => ({ text: one }));
}

function markdownBlocks(text: string): Block[] {
  const frontMatter = /^---\n[\w-]+:.*?\n---\n/s.exec(text)?.[0] ?? '';
  const blocks: Block[] = frontMatter ? [{ text: frontMatter }] : [];
  let fence: string | undefined;
  let open: Block | undefined;
  for (const line of text.slice(frontMatter.length).split(/(?<=\n)/)) {
    const last = blocks.at(-1);
    const heading = fence ? undefined : hashHeading(line);
    if (last && fence) {
      last.text += line;
      if (closes(fence, line)) fence = undefined;
    } else if (last && !line.trim()) {
      last.text += line;
      open = undefined;
    } else if (heading) {
      blocks.push({ text: line, heading });
      open = undefined;
    } else if (open && /^(={2,}|-{2,})\s*$/.test(line) && isTitle(open.text)) {
      open.heading = {
        level: line[0] === '=' ? 1 : 2,
        title: open.text.trim(),
      };
      open.text += line;
      open = undefined;
    } else {
      fence = /^\s*(`{3,}(?!.*`)|~{3,})/.exec(line)?.[1];
      if (open && !fence) open.text += line;
      else blocks.push({ text: line });
      open = fence ? undefined : blocks.at(-1);
    }
  }
  return blocks;
}

function hashHeading(line: string): Block['heading'] {
  const marks = /^ {0,3}(#{1,6})[ \t]/.exec(line);
  if (!marks?.[1]) return undefined;
  const title = line.slice(marks[0].length, marks[0].length + MAX_TITLE);
  return {
    level: marks[1].length,
    title: title.toWellFormed().trim().replace(/\s#+$/, '').trim(),
  };
}

function isTitle(text: string): boolean {
  return text.length <= MAX_TITLE && !text.trim().includes('\n');
}

function closes(fence: string, line: string): boolean {
  const marks = line.trim();
  return marks.startsWith(fence) && /^(`+|~+)$/.test(marks);
}
