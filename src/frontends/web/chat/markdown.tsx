// biome-ignore-all lint/suspicious/noArrayIndexKey: text only grows at its end

import { Marked, type MarkedToken, type Token, type Tokens } from 'marked';
import cjkFriendly from 'marked-cjk-friendly';
import { createElement, Fragment, memo, type ReactNode } from 'react';
import { CodeBlock } from './code-block.tsx';

/** Deeper nesting is shown as it was written. */
const MAX_DEPTH = 24;
const SAFE_LINK = /^(https?:\/\/|mailto:)/i;

/** Model text as elements. HTML in it stays text, and an image becomes a link. */
export function Markdown({ text }: { text: string }): ReactNode {
  return (
    <div className="markdown">
      {lex(text).map((token, at) => (
        <Block key={at} token={token} />
      ))}
    </div>
  );
}

/** While a reply streams, only its last block is drawn again. */
const Block = memo(
  ({ token }: { token: Token }) => draw(token as MarkedToken, 0),
  (before, after) => JSON.stringify(before) === JSON.stringify(after),
);

function lex(text: string): Token[] {
  try {
    // Plain CommonMark leaves `**注意：**这里` unmarked.
    return new Marked({ breaks: true }, cjkFriendly()).lexer(text);
  } catch {
    // Nesting can exhaust the lexer's stack.
    return [{ type: 'html', raw: text, text }];
  }
}

function drawAll(tokens: Token[], depth: number): ReactNode {
  return tokens.map((token, at) => (
    <Fragment key={at}>{draw(token as MarkedToken, depth + 1)}</Fragment>
  ));
}

function draw(token: MarkedToken, depth: number): ReactNode {
  if (depth > MAX_DEPTH) return token.raw;
  const inner =
    'tokens' in token && token.tokens && drawAll(token.tokens, depth);
  switch (token.type) {
    case 'space':
    case 'def':
      return null;
    case 'text':
      return inner || decode(token.text);
    case 'escape':
      return token.text;
    case 'paragraph':
      return <p>{inner}</p>;
    case 'heading':
      return createElement(`h${token.depth}`, null, inner);
    case 'blockquote':
    case 'strong':
    case 'em':
    case 'del':
      return createElement(token.type, null, inner);
    case 'br':
    case 'hr':
      return createElement(token.type);
    case 'codespan':
      return <code>{token.text}</code>;
    case 'code':
      return <CodeBlock code={token.text} fence={token.lang} />;
    case 'link':
    case 'image':
      return link(decode(token.href), token.text ? inner : token.href);
    case 'list':
      return token.ordered ? (
        <ol start={Number(token.start)}>{drawAll(token.items, depth)}</ol>
      ) : (
        <ul>{drawAll(token.items, depth)}</ul>
      );
    case 'list_item':
      return <li>{inner}</li>;
    case 'checkbox':
      return token.checked ? '☑ ' : '☐ ';
    case 'table':
      return table(token, depth);
    default:
      return <span className="verbatim">{token.raw}</span>;
  }
}

function link(href: string, label: ReactNode): ReactNode {
  if (!SAFE_LINK.test(href)) return label;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {label}
    </a>
  );
}

function table({ header, rows }: Tokens.Table, depth: number): ReactNode {
  const cells = (row: Tokens.TableCell[], Cell: 'th' | 'td'): ReactNode =>
    row.map(({ tokens, align }, at) => (
      <Cell key={at} data-align={align}>
        {drawAll(tokens, depth)}
      </Cell>
    ));
  return (
    <table>
      <thead>
        <tr>{cells(header, 'th')}</tr>
      </thead>
      <tbody>
        {rows.map((row, at) => (
          <tr key={at}>{cells(row, 'td')}</tr>
        ))}
      </tbody>
    </table>
  );
}

/** The parser sees one entity at a time, so never a tag. */
function decode(text: string): string {
  return text.replace(
    /&#?\w+;/g,
    (entity) =>
      new DOMParser().parseFromString(`<p>${entity}`, 'text/html').body
        .textContent ?? entity,
  );
}
