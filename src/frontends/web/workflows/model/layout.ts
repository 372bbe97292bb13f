import type { Place } from './edit.ts';
import type { ListOutline, StepOutline } from './outline.ts';

export interface Point {
  x: number;
  y: number;
}
interface Size {
  width: number;
  height: number;
}
export type Rect = Point & Size;

export interface PlacedStep extends Rect {
  step: StepOutline;
  parent?: PlacedStep;
  /** The step that runs just before it. */
  previous?: StepOutline;
  zones: Zone[];
}

/** The area of one list of steps. */
interface Zone extends Rect {
  list: ListOutline;
  sideways: boolean;
  boxes: Rect[];
}

/** Outer things come before what they hold. All positions are absolute. */
interface Layout {
  steps: PlacedStep[];
  zones: Zone[];
}

const CARD = { width: 240, height: 76 };
const GAP = 28;
const PAD = 12;
const LABEL = 24;

export function layOut(root: ListOutline): Layout {
  const layout: Layout = { steps: [], zones: [] };
  const size = listSize(root, false);
  // Centred on 0, so that steps stay where they are when a wider one comes.
  placeList(layout, root, { ...size, x: -size.width / 2, y: 0 }, false);
  return layout;
}

/** The gap nearest to `point`, in the innermost list there, and a bar to mark it. */
export function gapAt(
  { zones }: Layout,
  point: Point,
  allowed: (list: ListOutline) => boolean,
): { place: Place; bar: Rect } {
  const zone =
    zones.findLast((one) => holds(one, point) && allowed(one.list)) ??
    (zones[0] as Zone);
  const { boxes, sideways, list } = zone;
  const index = boxes.filter((box) =>
    sideways
      ? box.x + box.width / 2 < point.x
      : box.y + box.height / 2 < point.y,
  ).length;
  const before = boxes[index - 1];
  const bar =
    sideways && boxes.length > 0
      ? {
          x: before ? before.x + before.width + PAD / 2 : zone.x + PAD / 2,
          y: zone.y + LABEL,
          width: 4,
          height: zone.height - LABEL - PAD,
        }
      : {
          x: zone.x + PAD,
          y: before ? before.y + before.height + PAD / 2 : zone.y + LABEL - 8,
          width: zone.width - 2 * PAD,
          height: 4,
        };
  return { place: { list: list.path, index }, bar };
}

function holds({ x, y, width, height }: Rect, point: Point): boolean {
  return (
    point.x >= x &&
    point.x <= x + width &&
    point.y >= y &&
    point.y <= y + height
  );
}

function placeList(
  layout: Layout,
  list: ListOutline,
  area: Rect,
  sideways: boolean,
  parent?: PlacedStep,
): Zone {
  const zone: Zone = { ...area, list, sideways, boxes: [] };
  layout.zones.push(zone);
  let along = sideways ? area.x + PAD : area.y + LABEL;
  for (const [index, step] of list.steps.entries()) {
    const size = stepSize(step);
    const corner = sideways
      ? { x: along, y: area.y + LABEL }
      : { x: area.x + (area.width - size.width) / 2, y: along };
    const previous = sideways ? undefined : list.steps[index - 1];
    const placed: PlacedStep = {
      ...corner,
      ...size,
      step,
      parent,
      previous,
      zones: [],
    };
    layout.steps.push(placed);
    zone.boxes.push(placed);
    placeInside(layout, placed);
    along += (sideways ? size.width : size.height) + GAP;
  }
  return zone;
}

function placeInside(layout: Layout, placed: PlacedStep): void {
  const sideways = placed.step.type === 'parallel';
  let x = placed.x + PAD;
  for (const list of placed.step.lists) {
    const { width } = listSize(list, sideways);
    const area = {
      x,
      y: placed.y + CARD.height,
      width,
      height: placed.height - CARD.height - PAD,
    };
    placed.zones.push(placeList(layout, list, area, sideways, placed));
    x += width + PAD;
  }
}

function stepSize({ type, lists }: StepOutline): Size {
  if (lists.length === 0) return CARD;
  const { width, height } = lineUp(
    lists.map((list) => listSize(list, type === 'parallel')),
    true,
    PAD,
  );
  return { width: width + 2 * PAD, height: height + CARD.height + PAD };
}

function listSize({ steps }: ListOutline, sideways: boolean): Size {
  const { width, height } =
    steps.length > 0
      ? lineUp(steps.map(stepSize), sideways, GAP)
      : { ...CARD, height: 40 };
  return { width: width + 2 * PAD, height: height + LABEL + 1.5 * PAD };
}

function lineUp(sizes: Size[], sideways: boolean, gap: number): Size {
  return sizes.reduce((a, b) =>
    sideways
      ? { width: a.width + gap + b.width, height: Math.max(a.height, b.height) }
      : {
          width: Math.max(a.width, b.width),
          height: a.height + gap + b.height,
        },
  );
}
