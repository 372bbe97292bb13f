/** Session state: set once there may be an undo to tell the model of. */
export const HAS_CHECKPOINTS = 'checkpoints';

/**
 * Session state: a turn began at this message, which steering does not. It holds
 * the id of the session that ran the turn, which a fork's copy keeps.
 */
export function turnMark(index: number): string {
  return `checkpoints.turn.${index}`;
}
