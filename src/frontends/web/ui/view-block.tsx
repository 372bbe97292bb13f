import { type ReactNode, useState } from 'react';
import type { ChecklistItem, View } from '../../../protocol/view.ts';
import { useT } from '../language.ts';
import { Badge, Button } from './basics.tsx';
import { reveal } from './reveal.ts';

const FIRST_LINES = 300;
const LINE_KINDS: Record<string, string> = {
  '+': 'added',
  '-': 'removed',
  '@': 'hunk',
};

export function ViewBlock({ view }: { view: View }): ReactNode {
  const t = useT();
  switch (view.kind) {
    case 'text':
      return <pre className="view">{shown(view.text)}</pre>;
    case 'diff':
      return <Diff path={view.path} patch={view.patch} />;
    case 'checklist':
      return <Checklist items={view.items} />;
    case 'terminal':
      return (
        <pre className="view">
          <b>$ {reveal(view.command)}</b>
          {view.output && `\n${shown(view.output)}\n`}
          {Boolean(view.exitCode) && (
            <Badge tone="danger">{t(`exit code ${view.exitCode}`)}</Badge>
          )}
        </pre>
      );
  }
}

function shown(text: string): string {
  return reveal(text.replaceAll('\r\n', '\n').trimEnd());
}

function Diff({ path, patch }: { path: string; patch: string }): ReactNode {
  const t = useT();
  const [whole, setWhole] = useState(false);
  const lines = shown(patch).split('\n');
  const visible = whole ? lines : lines.slice(0, FIRST_LINES);
  return (
    <figure className="diff">
      <figcaption>{reveal(path)}</figcaption>
      <pre>
        {visible.map((line, at) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: lines never move
          <span key={at} className={LINE_KINDS[line.charAt(0)]}>
            {line || ' '}
          </span>
        ))}
      </pre>
      {visible.length < lines.length && (
        <Button variant="ghost" onClick={() => setWhole(true)}>
          {t(`Show all ${lines.length} lines`)}
        </Button>
      )}
    </figure>
  );
}

function Checklist({ items }: { items: ChecklistItem[] }): ReactNode {
  const t = useT();
  return (
    <ul className="checklist">
      {items.map(({ text, status }, at) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: items have no identity
        <li key={at} className={status}>
          <span role="img" aria-label={t(status.replace('_', ' '))} />
          {reveal(text)}
        </li>
      ))}
    </ul>
  );
}
