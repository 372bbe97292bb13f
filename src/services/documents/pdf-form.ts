/** What people typed onto a PDF page. It lies in annotations, apart from the page's text. */
import { head, oneLine } from '../../platform/clip.ts';

/** As pdf.js gives it. */
export interface Annotation {
  subtype?: string;
  /** Left, bottom, right and top. */
  rect: number[];
  contentsObj?: { str: string };
  fieldName?: string;
  /** A field's tooltip, which is usually its label. */
  alternativeText?: string;
  fieldValue?: string | string[] | null;
  options?: { exportValue: string; displayValue: string }[];
  checkBox?: boolean;
  radioButton?: boolean;
  pushButton?: boolean;
  password?: boolean;
  /** The value that this box, or this button of a group, stands for. */
  exportValue?: string;
  buttonValue?: string;
}

export interface PlacedText {
  text: string;
  x: number;
  y: number;
}

const MAX_LABEL_CHARS = 80;
/** In points: how far from its field a label may stand. */
const NEAR = 14;

/** A line for each field and note, from the top of the page down. */
export function annotationLines(
  annotations: readonly Annotation[],
  texts: readonly PlacedText[],
): string[] {
  return annotations
    .toSorted((a, b) => (b.rect[3] ?? 0) - (a.rect[3] ?? 0))
    .flatMap((one) => {
      const note = one.contentsObj?.str.trim();
      if (one.subtype !== 'Widget')
        return note && !/Link|Popup/.test(one.subtype ?? '')
          ? `- Note: ${oneLine(note)}`
          : [];
      if (one.pushButton) return [];
      const label = one.alternativeText || labelOf(one, texts);
      const name = [one.fieldName, label && `(${oneLine(label)})`];
      return `- ${name.filter(Boolean).join(' ')}: ${shownValue(one)}`;
    });
}

function shownValue(field: Annotation): string {
  const { fieldValue, options, exportValue, buttonValue } = field;
  if (field.checkBox) return fieldValue === exportValue ? '[x]' : '[ ]';
  if (field.radioButton)
    return `${fieldValue === buttonValue ? '[x]' : '[ ]'} ${buttonValue}`;
  const values = [fieldValue ?? []]
    .flat()
    .map(
      (value) =>
        options?.find((one) => one.exportValue === value)?.displayValue ??
        value,
    );
  const text = values
    .join(', ')
    .trim()
    .replace(/\r\n?|\n/g, '\n  ');
  if (!text) return '(empty)';
  return field.password ? '(a password)' : text;
}

/** Many forms name their fields `f1_07`, so the printed words beside one say more. */
function labelOf(
  { rect, checkBox, radioButton }: Annotation,
  texts: readonly PlacedText[],
): string | undefined {
  const [left = 0, bottom = 0, right = 0, top = 0] = rect;
  const worded = texts.filter(({ text }) => /\p{L}/u.test(text));
  const row = worded
    .filter(({ y }) => y >= bottom - 2 && y <= top)
    .sort((a, b) => a.x - b.x);
  const after = row.find(({ x }) => x >= right - 2 && x <= right + NEAR);
  const above = worded.find(
    ({ x, y }) => y > top && y <= top + NEAR && x >= left - NEAR && x < right,
  );
  const found =
    (checkBox || radioButton ? after : undefined) ??
    row.findLast(({ x }) => x < left) ??
    above;
  return found && head(found.text.replace(/[\s:：]+$/, ''), MAX_LABEL_CHARS);
}
