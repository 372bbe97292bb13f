import { Handle, type Node, type NodeProps, Position } from '@xyflow/react';
import type { ReactNode } from 'react';
import type { RunEnd, StepProgress } from '../../../protocol/workflow.ts';
import { toText } from '../../../services/workflow/expression.ts';
import { useT } from '../language.ts';
import { Badge } from '../ui/index.ts';
import type { PlacedStep } from './model/layout.ts';
import { fieldOf, type StepOutline } from './model/outline.ts';
import { stepType } from './step-types.ts';
import { PHRASES } from './zh.ts';

export type FlowNode = Node<{
  placed: PlacedStep;
  chosen: boolean;
  problems: string[];
  progress?: StepProgress;
}>;

const TONES = {
  running: 'accent',
  succeeded: 'success',
  restored: 'success',
  failed: 'danger',
  skipped: 'neutral',
  paused: 'warning',
  interrupted: 'warning',
} as const;

export function Status({
  status,
}: {
  status: (StepProgress | RunEnd)['status'];
}): ReactNode {
  return <Badge tone={TONES[status]}>{useT(PHRASES)(status)}</Badge>;
}

export function StepNode({ data }: NodeProps<FlowNode>): ReactNode {
  const t = useT(PHRASES);
  const { placed, chosen, problems, progress } = data;
  const { step } = placed;
  const fault = problems[0] ?? progress?.error;
  return (
    <div
      className={`wf-step wf-${step.type}`}
      data-address={step.address}
      data-chosen={chosen}
      data-state={fault ? 'failed' : progress?.status}
    >
      <Handle type="target" position={Position.Top} isConnectable={false} />
      <button type="button" className="wf-face" aria-pressed={chosen}>
        <span className="wf-title">
          <b>{t(stepType(step.type).label)}</b>
          <code>{toText(fieldOf(step.fields, 'id'))}</code>
          {progress && <Status status={progress.status} />}
        </span>
        <span className="muted">
          {summary(step) || t(stepType(step.type).hint)}
        </span>
        <code className={fault ? 'error' : ''} title={fault}>
          {fault ?? progress?.output?.slice(0, 200)}
        </code>
      </button>
      {placed.zones.map(({ list, x, y, width, height }) => (
        <div
          key={list.name}
          className="wf-zone"
          data-list={list.name}
          style={{ left: x - placed.x, top: y - placed.y, width, height }}
        >
          {list.name !== 'steps' && <small>{t(list.name)}</small>}
          {list.steps.length === 0 && <span>{t('Drop steps here')}</span>}
        </div>
      ))}
      <Handle type="source" position={Position.Bottom} isConnectable={false} />
    </div>
  );
}

function summary({ type, fields }: StepOutline): string {
  const text = (key = ''): string => toText(fieldOf(fields, key));
  if (type === 'loop')
    return `≤ ${text('max')}  ${text('while') || text('over')}`;
  if (type === 'tool')
    return `${text('tool')} ${Object.values(fieldOf(fields, 'args') ?? {})
      .map(toText)
      .join(' ')}`;
  return text(stepType(type).fields[0]?.key).slice(0, 200);
}
