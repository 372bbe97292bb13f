import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Makes `name`.crt and `name`.key in `cwd` with openssl, for `hosts` such as `DNS:a.test`. */
export function selfSigned(cwd, name, hosts) {
  const make = `req -x509 -newkey rsa:2048 -nodes -keyout ${name}.key -out ${name}.crt -subj /CN=${name} -addext subjectAltName=${hosts}`;
  Bun.spawnSync(['openssl', ...make.split(' ')], { cwd });
  const read = (end) => readFileSync(join(cwd, `${name}.${end}`), 'utf8');
  return { cert: read('crt'), key: read('key') };
}
