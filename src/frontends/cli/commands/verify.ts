import type { Command } from 'commander';
import { messageOf } from '../../../platform/errors.ts';
import { locateFolders } from '../../../platform/folders.ts';
import { writeOut } from '../../../platform/stdio.ts';
import { printJson } from '../../print/output.ts';

interface Flags {
  key?: string;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .argument('[dir]', 'the green folder to check; by default, this one')
    .option('--key <file>', 'insist on a signature by this public key')
    .option('--json', 'print JSON')
    .action((dir: string | undefined, flags: Flags) =>
      verify(
        dir ?? locateFolders(process.env, { ephemeral: true }).installDir,
        flags,
      ).catch((error: unknown) => {
        if (flags.json) printJson({ ok: false, problems: [messageOf(error)] });
        throw error;
      }),
    );
}

async function verify(folder: string, { key, json }: Flags): Promise<void> {
  const { readRecords } = await import('../../../services/bundle/records.ts');
  const { readPublicKey } = await import('../../../services/bundle/signing.ts');
  const { findings, verifyFolder } = await import(
    '../../../services/bundle/verify.ts'
  );
  const signer = key === undefined ? undefined : await readPublicKey(key);
  const verdict = await verifyFolder(folder, await readRecords(folder), signer);
  if (!verdict.ok) process.exitCode = 1;
  if (json) return printJson(verdict);
  const signed = verdict.signer ? `signed by ${verdict.signer}` : 'not signed';
  const { describePack } = await import('../../../services/bundle/manifest.ts');
  const pack = verdict.pack ? `, packed as ${describePack(verdict.pack)}` : '';
  const summary = verdict.ok
    ? `${folder} is intact: minicode ${verdict.version}${pack}, ${verdict.files} files, ${signed}.`
    : `${folder} fails verification:`;
  writeOut([summary, ...findings(verdict)].join('\n  '));
}
