import type { Launch, OnOutput } from '../process.ts';
import { backends } from './backends.ts';
import { makeBaseFolder } from './base-folder.ts';
import { Helper, startHelper } from './helper.ts';
import type { ReadOnlyContainer, SandboxOptions } from './index.ts';
import { Planner } from './planner.ts';
import { prepareTools } from './tool-settings.ts';

/** Nothing in it can change the project or connect out, so it needs no guard and no bridge. */
export async function openReadOnly(
  options: SandboxOptions,
  project: string,
  readable: readonly string[],
): Promise<ReadOnlyContainer> {
  const { path: base, remove } = makeBaseFolder();
  try {
    const planner = new Planner(options, base, project, []);
    const tools = await prepareTools(options, {
      project,
      temp: planner.temp,
      control: planner.control,
    });
    planner.allowReading([...readable, ...tools.readable]);
    const helper = await startHelper(
      backends(options, project),
      (backend) =>
        new Helper(
          backend,
          { rules: planner.rules('tools', backend.mechanism) },
          base,
        ),
    );
    return {
      temp: planner.temp,
      start: (launch: Launch, onStdout: OnOutput, onStderr?: OnOutput) =>
        helper.start(
          { ...launch, env: { ...launch.env, ...tools.env } },
          onStdout,
          onStderr,
        ),
      async close() {
        helper.killNow();
        await helper.ended;
        remove();
      },
    };
  } catch (error) {
    remove();
    throw error;
  }
}
