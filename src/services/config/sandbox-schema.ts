import * as z from 'zod';

export const sandboxSchema = () =>
  z.enum(['auto', 'bubblewrap', 'landlock', 'off']);
