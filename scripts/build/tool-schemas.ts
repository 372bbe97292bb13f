import { EVERYDAY_TOOLS, parametersOf } from '../../src/agent/toolbox.ts';
import { App } from '../../src/app/app.ts';
import type { JsonObject } from '../../src/protocol/message.ts';
import { loadConfig } from '../../src/services/config/index.ts';

/** The JSON Schemas that a request may declare, by tool. */
export async function toolSchemas(): Promise<Record<string, JsonObject>> {
  const bare = { env: {}, ephemeral: true, readFiles: false };
  const app = new App(await loadConfig({}, bare));
  await app.close();
  return Object.fromEntries(
    app.extensions
      .flatMap(({ tools }) => tools ?? [])
      .filter(({ name, deferred }) => !deferred || EVERYDAY_TOOLS.has(name))
      .map((tool) => [tool.name, parametersOf(tool)]),
  );
}
