import type { Command } from 'commander';
import { UsageError } from '../../../platform/errors.ts';
import { locateFolders } from '../../../platform/folders.ts';
import { onStopSignal } from '../../../platform/signals.ts';
import { writeErr, writeOut } from '../../../platform/stdio.ts';
import { EXIT_CODES } from '../../../protocol/report.ts';
import type { PackOptions } from '../../../services/bundle/pack.ts';
import { openDataFolder } from '../../../services/config/data-folder.ts';
import { collect } from '../options.ts';

type Flags = PackOptions & { seal?: boolean; newKey?: string };

export function define(command: Command): void {
  command
    .argument('[dir]', 'the folder to make: new, or empty')
    .option('--config <file>', 'bake in this config, with its certificates')
    .option('--policy <file>', "bake in the team's limits")
    .option(
      '--instructions <file>',
      "add the team's instructions for the model",
    )
    .option(
      '--escrow <file>',
      'add an RSA public key that can open every vault',
    )
    .option('--name <name>', 'name the pack, so that updates are checked')
    .option(
      '--revision <n>',
      'number it; by default, the next after this folder',
    )
    .option('--add-skills <dir>', 'add a skill, or a folder of them', collect)
    .option('--add-plugins <dir>', 'add a plugin, or a folder of them', collect)
    .option(
      '--add-server <path>',
      'add a language server or a formatter',
      collect,
    )
    .option('--model <file>', 'add a GGUF model', collect)
    .option(
      '--llama <dir>',
      'add llama.cpp: one build, or a subfolder per target',
    )
    .option('--kb', 'ship your knowledge base, read-only')
    .option('--seal', "put the config's keys under a passphrase")
    .option(
      '--shared',
      "for a network share: each user's data stays in their home",
    )
    .option('--sign <key>', 'sign with this Ed25519 private key (PEM)')
    .option('--new-key <file>', 'only make a signing key, and <file>.pub')
    .action(run);
}

async function run(
  dir: string | undefined,
  { seal, newKey, ...options }: Flags,
): Promise<void> {
  if (newKey && !dir) return makeKey(newKey);
  if (newKey || !dir)
    throw new UsageError('Name either the folder to make, or --new-key FILE.');
  // Exiting, unlike dying of the signal, lets a half-made folder be removed.
  onStopSignal(() => process.exit(EXIT_CODES.interrupted));
  const { pack } = await import('../../../services/bundle/pack.ts');
  const notes = await pack(
    options.kb
      ? (await openDataFolder(process.env, { ephemeral: true })).folders
      : locateFolders(process.env, { ephemeral: true }),
    dir,
    {
      ...options,
      askPassphrase: seal ? askPassphrase : undefined,
      async computeStates(folder) {
        const { computeShippedStates } = await import(
          '../../../app/shipped-state.ts'
        );
        return computeShippedStates(folder, process.env, writeErr);
      },
    },
  );
  for (const note of notes) writeErr(note);
  writeOut(`Packed ${dir}${options.sign ? ', signed' : ''}.`);
}

async function makeKey(file: string): Promise<void> {
  const { createKeyPair } = await import('../../../services/bundle/signing.ts');
  await createKeyPair(file);
  writeOut(
    `Keep ${file} secret, for "pack --sign". Hand out ${file}.pub, for "verify --key".`,
  );
}

async function askPassphrase(): Promise<string> {
  if (process.env.MINICODE_PASSPHRASE) return process.env.MINICODE_PASSPHRASE;
  if (!process.stdin.isTTY || !process.stdout.isTTY)
    throw new UsageError(
      '--seal needs a passphrase: set MINICODE_PASSPHRASE, or use a terminal.',
    );
  const { password } = await import('@clack/prompts');
  const ask = async (message: string): Promise<string> => {
    const answer = await password({
      message,
      validate: (text) => (text ? undefined : 'It cannot be empty.'),
    });
    return typeof answer === 'string'
      ? answer
      : process.exit(EXIT_CODES.interrupted);
  };
  const passphrase = await ask('Passphrase to seal the key with');
  if (passphrase !== (await ask('The same again')))
    throw new UsageError('The two passphrases differ.');
  return passphrase;
}
