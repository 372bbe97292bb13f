import type { Access } from '../protocol/access.ts';
import { type ToolMessage, textOf } from '../protocol/message.ts';
import type { ProjectSecrets } from '../services/secrets/project-secrets.ts';
import { perSession } from './extension.ts';
import type { Session } from './session.ts';
import type { Turn } from './turn.ts';

const known = perSession(
  (): { turn?: Turn; secrets?: Promise<ProjectSecrets> } => ({}),
);

/** The project's secrets. Their files are looked for once in each turn. */
export function secretsOf(session: Session): Promise<ProjectSecrets> {
  const last = known(session);
  if (!last.secrets || last.turn !== session.turn) {
    last.turn = session.turn;
    last.secrets = find(session, last.secrets);
  }
  return last.secrets;
}

async function find(
  session: Session,
  earlier: Promise<ProjectSecrets> | undefined,
): Promise<ProjectSecrets> {
  const { ProjectSecrets } = await import(
    '../services/secrets/project-secrets.ts'
  );
  const { cwd, permissions, setup } = session;
  return new ProjectSecrets(
    { cwd, added: permissions.places.added },
    setup.host,
    (text) => session.notify('warning', text),
    await earlier,
  );
}

/** Masks the project's secrets, but for files that the call was allowed by name. */
export async function maskSecrets(
  session: Session,
  result: ToolMessage,
  permitted: readonly Access[],
): Promise<ToolMessage> {
  const { permissions } = session;
  const secrets = await secretsOf(session);
  secrets.noteChanged(result.changed ?? []);
  const mask = await secrets.maskFor(
    permitted.map((one) => ('command' in one ? one.command : '')).join('\n'),
    {
      paths: permitted.flatMap((one) => (one.kind === 'read' ? one.path : [])),
      async namedPaths() {
        const runs = permitted.filter((one) => one.kind === 'run');
        const named = runs.map((run) => permissions.namedIn(run));
        return (await Promise.all(named)).flat();
      },
      mayRead: (path) => permissions.mayRead(path),
    },
  );
  const parts = result.parts.map((part) =>
    part.type === 'text' ? { ...part, text: mask(part.text) } : part,
  );
  return { ...result, parts };
}

/** The same, for text that reaches the model outside a tool's result. */
export async function maskText(
  session: Session,
  text: string,
): Promise<string> {
  const parts = [{ type: 'text', text } as const];
  const result = {
    role: 'tool',
    callId: '',
    name: '',
    isError: false,
  } as const;
  return textOf(await maskSecrets(session, { ...result, parts }, []));
}
