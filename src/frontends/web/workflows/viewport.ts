import type { ReactFlowInstance } from '@xyflow/react';
import type { PlacedStep, Rect } from './model/layout.ts';

const MARGIN = 24;
const SMALLEST_READABLE_ZOOM = 0.6;

/**
 * Shows a step that is cut off, with the steps that hold it as far as they
 * stay readable, so that its neighbours remain there to drag to.
 */
export function bringIntoView(
  flow: ReactFlowInstance,
  view: DOMRect,
  placed: PlacedStep,
): void {
  const zoomFor = ({ width }: Rect): number =>
    Math.min(flow.getZoom(), view.width / (width + 2 * MARGIN));
  if (isShown(flow, view, placed)) return;
  let around = placed;
  while (around.parent && zoomFor(around.parent) >= SMALLEST_READABLE_ZOOM)
    around = around.parent;
  const zoom = zoomFor(around);
  const middle = Math.min(placed.height / 2, view.height / 2 / zoom - MARGIN);
  flow.setCenter(around.x + around.width / 2, placed.y + middle, { zoom });
}

function isShown(
  flow: ReactFlowInstance,
  view: DOMRect,
  { x, y, width, height }: Rect,
): boolean {
  const near = flow.flowToScreenPosition({ x, y });
  const far = flow.flowToScreenPosition({ x: x + width, y: y + height });
  return (
    near.x >= view.left &&
    near.y >= view.top &&
    far.x <= view.right &&
    far.y <= view.bottom
  );
}
