/** Session state: set once there may be an undo to tell the model of. */
export const HAS_CHECKPOINTS = 'checkpoints';

/** Session state: a turn began at this message, which steering does not. */
export function turnMark(index: number): string {
  return `checkpoints.turn.${index}`;
}
