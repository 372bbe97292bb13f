import { type ReactNode, useContext } from 'react';
import type { Problem } from '../../../services/workflow/check.ts';
import { retyped } from './model/lines.ts';
import { DraftContext } from './value-field.tsx';

/** The workflow's text, with line numbers that mark the problems. */
export function YamlView({
  problems,
  onType,
}: {
  problems: Problem[];
  onType(): void;
}): ReactNode {
  const draft = useContext(DraftContext);
  const text = draft.text.replaceAll('\r\n', '\n');
  const numbers = text.split('\n').map((_, at) => at + 1);
  const faulty = new Set(problems.map(({ line }) => line));
  return (
    <div className="wf-yaml wf-code">
      <div className="wf-numbers" aria-hidden="true">
        {numbers.map((line) => (
          <div key={line} className={faulty.has(line) ? 'error' : undefined}>
            {line}
          </div>
        ))}
      </div>
      <textarea
        aria-label="YAML"
        wrap="off"
        spellCheck={false}
        rows={numbers.length + 1}
        value={text}
        onChange={({ target }) => {
          onType();
          draft.edit(() => retyped(draft.text, target.value), 'yaml');
        }}
      />
    </div>
  );
}
