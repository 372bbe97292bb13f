import type { Phrases } from './language.ts';

/** What sessions say to people, for every front end. */
export const SESSION_PHRASES: Phrases = {};
