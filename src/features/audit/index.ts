/** Writes each call, its decision, its changes and each model server to the audit trail. */
import type { PermissionDecision } from '../../agent/decision.ts';
import { type Extension, perSession } from '../../agent/extension.ts';
import { secretsOf } from '../../agent/secrets.ts';
import type { Session } from '../../agent/session.ts';
import { messageOf } from '../../platform/errors.ts';
import type { Folders } from '../../platform/folders.ts';
import type { Access } from '../../protocol/access.ts';
import {
  outlineOfCommand,
  withoutSecrets,
} from '../../services/audit/command.ts';
import { type AuditEvent, AuditTrail } from '../../services/audit/trail.ts';

export function createAuditExtension(folders: Folders): Extension {
  const serversOf = perSession(() => new Set<string>());
  const trail = new AuditTrail(folders);
  let hasWarned = false;

  /** A full disk must not stop the work. */
  async function record(session: Session, event: AuditEvent): Promise<void> {
    const { root, cwd, setup } = session;
    const where = { session: root.id, project: cwd, agent: setup.name };
    await trail.record(setup.redact({ ...where, ...event })).catch((error) => {
      const text = `The audit trail cannot be written: ${messageOf(error)}`;
      if (!hasWarned) session.notify('warning', text);
      hasWarned = true;
    });
  }

  return {
    name: 'audit',
    async aroundModel(request, next, session) {
      const { name: model, endpoint } = session.model;
      const server = endpoint ? withoutSecrets(endpoint.baseUrl) : 'built in';
      const known = serversOf(session.root);
      if (!known.has(server + model)) {
        known.add(server + model);
        await record(session, { event: 'server', server, model });
      }
      return next(request);
    },
    onDecision: async (decision, session) =>
      record(session, await callEvent(decision, session)),
    onUndo: (event, session) => record(session, event),
    async afterTool({ name }, { changed, isError }, session) {
      if (!changed) return undefined;
      const event = { tool: name, files: changed, ok: !isError };
      await record(session, { event: 'change', ...event });
      return undefined;
    },
  };
}

async function callEvent(
  { tool, accesses, allowed, source, sandboxed }: PermissionDecision,
  session: Session,
): Promise<AuditEvent> {
  const secrets = await secretsOf(session);
  const mask = await secrets.maskFor('', { mayRead: () => false });
  return {
    event: 'call',
    tool,
    accesses: accesses.map((one) =>
      mask(`${one.kind} ${subjectOf(one)}`.trim()),
    ),
    decision: allowed ? 'allowed' : 'refused',
    source,
    sandboxed,
  };
}

function subjectOf(access: Access): string {
  switch (access.kind) {
    case 'run':
      // What is typed into a program may be a password.
      return access.typedInto
        ? `input for ${outlineOfCommand(access.typedInto)}`
        : outlineOfCommand(access.command);
    case 'reach':
      return withoutSecrets(access.url);
    case 'open':
      return `${access.opening.type} ${access.opening.value}`;
    case 'opaque':
      return '';
    default:
      return access.path;
  }
}
