const SECRET_FILES = [
  /\/\.env(\.[^/]+|rc)?$/,
  /\/id_(rsa|dsa|ecdsa|ed25519)([-_][^/.]*)?$/,
  /\.(pem|key|p12|pfx|ppk|jks|keystore|kdbx)$/,
  /\/(\.netrc|_netrc|\.npmrc|\.pypirc|\.pgpass|\.git-credentials|\.htpasswd)$/,
  /\/\.?(credentials|secrets?)\.(json|ya?ml|toml)$/,
  /\/\.(ssh|aws|gnupg|azure|kube)(\/|$)/,
  /\/(\.docker\/config\.json|\.config\/(gcloud|gh)(\/.*)?)$/,
];
const HARMLESS = /\.(example|sample|template|dist|defaults|pub)$/;

/** Whether an absolute path is a well-known place for keys and passwords. */
export function isSecretFile(path: string): boolean {
  // Windows ignores a stream's name, and dots and spaces at the end.
  const plain = path
    .replaceAll('\\', '/')
    .toLowerCase()
    .replace(/::\$data$|[. ]+$/, '');
  return !HARMLESS.test(plain) && SECRET_FILES.some((name) => name.test(plain));
}
