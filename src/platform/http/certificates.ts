import { NetworkError } from './errors.ts';

export async function loadAuthorities(
  caFile: string | undefined,
): Promise<string[]> {
  const { getCACertificates } = await import('node:tls');
  const known = [...getCACertificates(), ...getCACertificates('system')];
  if (!caFile) return known;
  return [...known, ...(await readPem(caFile, 'CERTIFICATE'))];
}

export async function loadIdentity(
  certFile: string,
  keyFile = certFile,
): Promise<{ cert: string; key: string }> {
  return {
    cert: (await readPem(certFile, 'CERTIFICATE')).join('\n'),
    key: (await readPem(keyFile, 'PRIVATE KEY')).join('\n'),
  };
}

async function readPem(path: string, kind: string): Promise<string[]> {
  const { readTextFile } = await import('../text.ts');
  const text = await readTextFile(path).catch(() => '');
  const label = `(?:RSA |EC )?${kind}`;
  const blocks = text.match(
    new RegExp(`-+BEGIN ${label}-+[^-]+-+END ${label}-+`, 'g'),
  );
  if (blocks) return blocks;
  const wanted =
    kind === 'CERTIFICATE' ? 'certificates' : 'with an unencrypted key';
  throw new NetworkError(
    'tls',
    `${path} is not a readable file of PEM ${wanted}.`,
  );
}
