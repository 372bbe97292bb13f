import {
  Background,
  Controls,
  type Edge,
  MarkerType,
  ReactFlow,
  useReactFlow,
  ViewportPortal,
} from '@xyflow/react';
import '@xyflow/react/dist/style.css';
import {
  type DragEvent,
  type ReactNode,
  useEffect,
  useMemo,
  useRef,
  useState,
} from 'react';
import type { StepProgress } from '../../../protocol/workflow.ts';
import { useT } from '../language.ts';
import { type Place, startsWith } from './model/edit.ts';
import { gapAt, layOut, type Point, type Rect } from './model/layout.ts';
import type { ListOutline } from './model/outline.ts';
import { type FlowNode, StepNode } from './step-node.tsx';
import { bringIntoView } from './viewport.ts';
import { PHRASES } from './zh.ts';

/** The kind of data that a drag from the palette carries. */
export const STEP_DATA = 'application/x-minicode-step';
const NODE_TYPES = { step: StepNode };
const FIT = { maxZoom: 1, minZoom: 0.4 };

interface Props {
  root: ListOutline;
  chosen?: string;
  problemsAt(address: string): string[];
  progress: Record<string, StepProgress>;
  onChoose(address?: string): void;
  onAdd(type: string, place: Place): void;
  onMove(from: Place, to: Place): void;
}

export function Canvas({
  root,
  chosen,
  problemsAt,
  progress,
  onChoose,
  onAdd,
  onMove,
}: Props): ReactNode {
  const t = useT(PHRASES);
  const flow = useReactFlow();
  const layout = useMemo(() => layOut(root), [root]);
  const [held, setHeld] = useState<{ id: string; position: Point }>();
  const [bar, setBar] = useState<Rect>();
  const [startsEmpty] = useState(root.steps.length === 0);

  const frame = useRef<HTMLDivElement>(null);

  // A phone that is turned, or a narrowed window, would leave the steps off to one side.
  useEffect(() => {
    let width = innerWidth;
    const refit = (): void => {
      if (innerWidth !== width) void flow.fitView(FIT);
      width = innerWidth;
    };
    const sizes = new ResizeObserver(refit);
    if (frame.current) sizes.observe(frame.current);
    return () => sizes.disconnect();
  }, [flow]);

  // A step that was added or moved may have landed out of sight.
  useEffect(() => {
    const placed = layout.steps.find(({ step }) => step.address === chosen);
    const view = frame.current?.getBoundingClientRect();
    if (placed && view) bringIntoView(flow, view, placed);
  }, [layout, chosen, flow]);

  const nodes = layout.steps.map((placed): FlowNode => {
    const { step, parent, x, y, width, height } = placed;
    const id = step.address;
    const isHeld = held?.id === id;
    return {
      id,
      type: 'step',
      parentId: parent?.step.address,
      width,
      height,
      measured: { width, height },
      position: isHeld
        ? held.position
        : { x: x - (parent?.x ?? 0), y: y - (parent?.y ?? 0) },
      zIndex: isHeld ? 100 : 0,
      data: {
        placed,
        chosen: id === chosen,
        problems: problemsAt(id),
        progress: progress[id],
      },
    };
  });
  const edges = layout.steps.flatMap(
    ({ step: { address }, previous }): Edge[] =>
      previous
        ? [
            {
              id: address,
              source: previous.address,
              target: address,
              type: 'straight',
              markerEnd: { type: MarkerType.ArrowClosed },
            },
          ]
        : [],
  );

  function gapUnder(
    event: MouseEvent | TouchEvent | DragEvent,
    moved?: FlowNode,
  ): ReturnType<typeof gapAt> {
    const { clientX: x, clientY: y } =
      'changedTouches' in event ? (event.changedTouches[0] as Touch) : event;
    const from = moved?.data.placed.step.place;
    return gapAt(
      layout,
      flow.screenToFlowPosition({ x, y }),
      ({ path }) => !from || !startsWith(path, [...from.list, from.index]),
    );
  }

  return (
    <div className="wf-canvas" ref={frame}>
      <ReactFlow
        nodes={nodes}
        edges={edges}
        nodeTypes={NODE_TYPES}
        fitView={!startsEmpty}
        fitViewOptions={FIT}
        defaultViewport={{ x: 200, y: 20, zoom: 1 }}
        minZoom={0.2}
        panOnScroll
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
        deleteKeyCode={null}
        panActivationKeyCode={null}
        ariaLabelConfig={{
          'controls.zoomIn.ariaLabel': t('Zoom in'),
          'controls.zoomOut.ariaLabel': t('Zoom out'),
          'controls.fitView.ariaLabel': t('Show all steps'),
        }}
        onNodeClick={(_event, { id }) => onChoose(id)}
        onPaneClick={() => onChoose()}
        onNodeDrag={(event, node) => {
          setHeld({ id: node.id, position: node.position });
          setBar(gapUnder(event, node).bar);
        }}
        onNodeDragStop={(event, node) => {
          setHeld(undefined);
          setBar(undefined);
          onMove(node.data.placed.step.place, gapUnder(event, node).place);
        }}
        onDragOver={(event) => {
          if (!event.dataTransfer.types.includes(STEP_DATA)) return;
          event.preventDefault();
          setBar(gapUnder(event).bar);
        }}
        onDragLeave={() => setBar(undefined)}
        onDrop={(event) => {
          event.preventDefault();
          setBar(undefined);
          onAdd(event.dataTransfer.getData(STEP_DATA), gapUnder(event).place);
        }}
      >
        <Background />
        <Controls showInteractive={false} fitViewOptions={FIT} />
        <ViewportPortal>
          {bar && (
            <div
              className="wf-gap"
              style={{
                left: bar.x,
                top: bar.y,
                width: bar.width,
                height: bar.height,
              }}
            />
          )}
        </ViewportPortal>
      </ReactFlow>
      {nodes.length === 0 && (
        <p className="wf-empty muted">
          {t('Drag a step here, or click it in the palette.')}
        </p>
      )}
    </div>
  );
}
