import { wholeZod } from '../features/plugins/provide.ts';
import * as api from './api.ts';

/**
 * What a plugin imports as "minicode". Bundling index.ts instead would put all
 * of zod in the code that every run loads.
 */
export async function pluginApi(): Promise<object> {
  return { ...api, z: await wholeZod() };
}
