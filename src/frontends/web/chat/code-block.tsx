import highlighter from 'highlight.js/lib/common';
import { type ReactNode, useState } from 'react';
import { ENTITIES } from '../../../protocol/entities.ts';
import { useT } from '../language.ts';
import { Button, reveal } from '../ui/index.ts';
import { PHRASES } from './zh.ts';

/** A block that is being written is coloured anew each frame. */
const MAX_COLOURED_CHARS = 20_000;
const MARKUP = /<span class="([^"]*)">|<\/span>|[^<]+/g;

interface Props {
  code: string;
  fence?: string;
}

export function CodeBlock({ code, fence = '' }: Props): ReactNode {
  const t = useT(PHRASES);
  const [copied, setCopied] = useState(false);
  const [language = ''] = fence.split(/[\s:,]/);
  return (
    <figure className="code-block">
      <figcaption>
        <span>{language}</span>
        {navigator.clipboard && (
          <Button
            variant="ghost"
            onBlur={() => setCopied(false)}
            onClick={() =>
              navigator.clipboard.writeText(code).then(() => setCopied(true))
            }
          >
            {t(copied ? 'Copied' : 'Copy')}
          </Button>
        )}
      </figcaption>
      <pre>{colour(reveal(code), language)}</pre>
    </figure>
  );
}

/** The library's markup is only read: the page gets elements and text. */
function colour(code: string, language: string): ReactNode {
  if (code.length > MAX_COLOURED_CHARS || !highlighter.getLanguage(language)) {
    return code;
  }
  const { value } = highlighter.highlight(code, { language });
  const scopes: string[] = [];
  const spans: ReactNode[] = [];
  for (const [token, scope] of value.matchAll(MARKUP)) {
    if (scope !== undefined) scopes.push(scope);
    else if (token === '</span>') scopes.pop();
    else {
      spans.push(
        <span key={spans.length} className={scopes.at(-1)}>
          {token.replace(/&[^;]+;/g, (entity) => ENTITIES[entity] ?? entity)}
        </span>,
      );
    }
  }
  return spans;
}
