import { type KeyboardEvent, type ReactNode, useState } from 'react';
import type { ChatCommand } from '../../../protocol/chat.ts';
import { useT } from '../language.ts';
import type { Conversation } from './conversation.ts';

interface CommandMenu {
  element: ReactNode;
  /** The element id of the highlighted command. */
  active?: string;
  /** Whether the key was the menu's. */
  takeKey(event: KeyboardEvent): boolean;
}

/** Offers the commands that `text` begins. */
export function useCommandMenu(
  { commands, phrases }: Conversation,
  text: string,
  setText: (text: string) => void,
): CommandMenu {
  const t = useT(phrases);
  const [cursor, setCursor] = useState({ text, at: 0, closed: false });
  const { at, closed } =
    cursor.text === text ? cursor : { at: 0, closed: false };
  const matches = closed ? [] : matching(commands, text);
  const current = matches[at];
  if (!current) return { element: null, takeKey: () => false };

  const takeKey = ({ key, shiftKey }: KeyboardEvent): boolean => {
    const step = { ArrowDown: 1, ArrowUp: matches.length - 1 }[key];
    const completes =
      key === 'Tab' || (key === 'Enter' && text !== `/${current.name}`);
    if (step !== undefined) {
      setCursor({ text, at: (at + step) % matches.length, closed });
    } else if (key === 'Escape') setCursor({ text, at, closed: true });
    else if (completes && !shiftKey) setText(`/${current.name} `);
    else return false;
    return true;
  };

  const element = (
    <div className="command-menu" role="listbox" aria-label={t('Commands')}>
      {matches.map((command) => (
        <div
          key={command.name}
          id={`command-${command.name}`}
          role="option"
          tabIndex={-1}
          aria-selected={command === current}
          ref={command === current ? scrollTo : undefined}
          onMouseDown={(event) => {
            event.preventDefault();
            setText(`/${command.name} `);
          }}
        >
          <code>
            /{command.name} {command.usage}
          </code>
          <span className="muted">{t(command.description)}</span>
        </div>
      ))}
    </div>
  );
  return { element, active: `command-${current.name}`, takeKey };
}

function matching(commands: ChatCommand[], text: string): ChatCommand[] {
  const typed = /^\/(\S*)$/.exec(text)?.[1]?.toLowerCase();
  if (typed === undefined) return [];
  return commands
    .filter(({ name }) => name.toLowerCase().startsWith(typed))
    .sort((a, b) => a.name.localeCompare(b.name));
}

function scrollTo(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' });
}
