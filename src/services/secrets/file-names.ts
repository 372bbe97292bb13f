const SECRET_FILES = [
  /\/(\.env([._-][^/]+|rc)?|[^/\s]+\.env|\.dev\.vars)$/,
  /\/id_(rsa|dsa|ecdsa|ed25519)([-_][^/.]*)?$/,
  /\.(pem|key|p12|pfx|ppk|jks|keystore|kdbx)$/,
  /\/(\.netrc|_netrc|\.npmrc|\.pypirc|\.pgpass|\.git-credentials|\.htpasswd)$/,
  /\/\.?(credentials|secrets?)\.(json|ya?ml|toml)$/,
  /\/\.(ssh|aws|gnupg|azure|kube)(\/|$)/,
  /\/(\.docker\/config\.json|\.config\/(gcloud|gh)(\/.*)?)$/,
];
/** Such as `.env.example`, `.env-dist` or `sample.env`. */
export const ENV_EXAMPLE =
  /\/(\.env([._-][^/]+)?[._-](example|sample|template|dist|defaults)|([^/]*[._-])?(example|sample|template)\.env)$/i;
const HARMLESS = [
  ENV_EXAMPLE,
  /\.(example|sample|template|dist|defaults|pub)$/,
  // Far more often code in a command than a file.
  /\b(process|import\.meta)\.env$/,
];

/** Whether an absolute path is a well-known place for keys and passwords. */
export function isSecretFile(path: string): boolean {
  // Windows ignores a stream's name, and dots and spaces at the end.
  const plain = path
    .replaceAll('\\', '/')
    .toLowerCase()
    .replace(/::\$data$|[. ]+$/, '');
  const fits = (name: RegExp): boolean => name.test(plain);
  return SECRET_FILES.some(fits) && !HARMLESS.some(fits);
}
