/** Checks the team's single files before they are packed, since they cannot be corrected in a signed folder. */
import { createPublicKey } from 'node:crypto';
import { UsageError } from '../../platform/errors.ts';
import { parseJson, readSettingsText } from '../config/json-file.ts';
import { policySchema } from '../config/policy-schema.ts';
import type { Addition } from './additions.ts';

const LEAST_ESCROW_BITS = 2048;

export async function policy(file: string): Promise<Addition> {
  const text = await readSettingsText(file);
  if (!text.includes('{'))
    throw new UsageError(
      `The policy in ${file} is empty. Write {} for no limits.`,
    );
  parseJson(text, file, policySchema);
  return { path: 'policy.json', text };
}

export async function instructions(file: string): Promise<Addition> {
  const text = await readSettingsText(file);
  if (!text.trim())
    throw new UsageError(`The instructions in ${file} are empty.`);
  return { path: 'AGENT.md', text };
}

export async function escrowKey(file: string): Promise<Addition> {
  const pem = await readSettingsText(file);
  if (pem.includes('PRIVATE KEY'))
    throw new UsageError(
      `${file} holds a private key, which must stay off the stick. Give its public half: openssl pkey -in ${file} -pubout`,
    );
  const key = await Promise.try(() => createPublicKey(pem)).catch(
    () => undefined,
  );
  const bits = key?.asymmetricKeyDetails?.modulusLength ?? 0;
  if (key?.asymmetricKeyType !== 'rsa' || bits < LEAST_ESCROW_BITS)
    throw new UsageError(
      `${file} is not an RSA public key of ${LEAST_ESCROW_BITS} bits or more, in PEM.`,
    );
  return {
    path: 'escrow.pub',
    text: key.export({ type: 'spki', format: 'pem' }).toString(),
  };
}
