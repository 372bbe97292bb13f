import type { Session } from '../../agent/session.ts';
import { slashCommands } from '../../agent/slash.ts';
import {
  commandPhrases,
  createTranslator,
  type Translate,
} from '../../protocol/language.ts';
import { SESSION_PHRASES } from '../../protocol/zh.ts';
import { RENDER_PHRASES } from '../tui/render/zh.ts';
import { TUI_PHRASES } from '../tui/zh.ts';
import { CLI_PHRASES } from './zh.ts';

export function chineseTranslator(session?: Session): Translate {
  return createTranslator(
    SESSION_PHRASES,
    TUI_PHRASES,
    RENDER_PHRASES,
    CLI_PHRASES,
    commandPhrases(session ? slashCommands(session) : []),
  );
}
