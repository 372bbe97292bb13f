import { ReactFlowProvider } from '@xyflow/react';
import {
  type KeyboardEvent,
  type ReactNode,
  useContext,
  useMemo,
  useState,
} from 'react';
import type { StepProgress } from '../../../protocol/workflow.ts';
import type { Problem } from '../../../services/workflow/check.ts';
import { translateFaults, useT } from '../language.ts';
import { Canvas } from './canvas.tsx';
import {
  addStep,
  type Mapping,
  moveStep,
  type Place,
  placeAfterMove,
  removeStep,
} from './model/edit.ts';
import { addressOf, allSteps, outline } from './model/outline.ts';
import { Palette } from './palette.tsx';
import { Output } from './run-panel.tsx';
import { StepForm } from './step-form.tsx';
import { stepType } from './step-types.ts';
import type { ToolInfo } from './tool-fields.tsx';
import { DraftContext } from './value-field.tsx';
import { WorkflowForm } from './workflow-form.tsx';
import { PHRASES } from './zh.ts';

const STEP_ADDRESS = /^steps\[\d+\](\.(steps|then|else)\[\d+\])*/;

interface Props {
  data: Mapping;
  problems: Problem[];
  progress: Record<string, StepProgress>;
  tools: ToolInfo[];
  /** Shown above the form. */
  children: ReactNode;
}

/** The palette, the canvas, and the form of whatever is chosen. */
export function Diagram({
  data,
  problems,
  progress,
  tools,
  children,
}: Props): ReactNode {
  const t = useT(PHRASES);
  const draft = useContext(DraftContext);
  // The tab keeps it, so that a reload shows the field that was being edited.
  const key = `minicode.step.${draft.file.name}`;
  const [chosen, setChosen] = useState(
    sessionStorage.getItem(key) ?? undefined,
  );
  const root = useMemo(() => outline(data), [data]);
  const step = allSteps(root).find(({ address }) => address === chosen);
  const shown = step && progress[step.address];
  const problemsAt = (address?: string): Problem[] =>
    problems.filter(({ path }) => STEP_ADDRESS.exec(path)?.[0] === address);

  function choose(address?: string): void {
    setChosen(address);
    sessionStorage.setItem(key, address ?? '');
  }

  /** Text that is held outside the workflow is tied to its step's position. */
  function onEdit(change: (text: string) => string): boolean {
    return draft.tryEdit((text) => {
      if (Object.keys(draft.unparsed).length === 0) return change(text);
      throw new Error(
        'Correct or discard what is typed in the marked field first.',
      );
    });
  }

  function add(type: string, place = nextPlace()): void {
    if (
      onEdit((text) => addStep(text, place, { type, ...stepType(type).blank }))
    )
      choose(addressOf(place));
  }

  /** In the chosen step if that holds none yet, or else after it. */
  function nextPlace(): Place {
    if (!step) return { list: root.path, index: root.steps.length };
    const [inner] = step.lists;
    if (inner?.steps.length === 0) return { list: inner.path, index: 0 };
    return { ...step.place, index: step.place.index + 1 };
  }

  function move(from: Place, to: Place): void {
    if (onEdit((text) => moveStep(text, from, to)))
      choose(addressOf(placeAfterMove(from, to)));
  }

  function remove(): void {
    if (step && onEdit((text) => removeStep(text, step.place)))
      choose(undefined);
  }

  function onKeyDown({ key, target }: KeyboardEvent): void {
    if ((target as Element).closest('.wf-side')) return;
    if (key === 'Delete' || key === 'Backspace') remove();
    if (key === 'Escape') choose(undefined);
  }

  return (
    <section
      className="wf-body"
      aria-label={t('Diagram')}
      tabIndex={-1}
      onKeyDown={onKeyDown}
    >
      <Palette onAdd={add} />
      <ReactFlowProvider>
        <Canvas
          root={root}
          chosen={chosen}
          progress={progress}
          problemsAt={(address) =>
            problemsAt(address).map(({ message }) =>
              translateFaults(t, message),
            )
          }
          onChoose={choose}
          onAdd={add}
          onMove={move}
        />
      </ReactFlowProvider>
      <aside className="wf-side wf-fields">
        {children}
        <Output label={t('Output')} text={shown?.output} />
        <Output label={t('Error')} text={shown?.error} />
        {step ? (
          <StepForm
            key={step.address}
            root={root}
            step={step}
            tools={tools}
            onMove={move}
            onRemove={remove}
          />
        ) : (
          <WorkflowForm data={data} />
        )}
        <Problems problems={step ? problemsAt(step.address) : problems} />
      </aside>
    </section>
  );
}

export function Problems({ problems }: { problems: Problem[] }): ReactNode {
  const t = useT(PHRASES);
  return problems.map(({ line, path, message }) => (
    <p key={`${line}${path}${message}`} className="wf-problem">
      <b>{t(`Line ${line}`)}</b> {translateFaults(t, message)}
    </p>
  ));
}
