export const SECRET_NAME = /auth|key|token|secret|cookie|passw|credential/i;
export const VARIABLE = /\$[A-Z]|\$\{.+\}|^(\w+ )?\$\w+$/;

/** Whether a header or a variable holds a secret, not just `${ITS_NAME}`. */
export function isSecretValue(name: string, value: string): boolean {
  if (!value || VARIABLE.test(value)) return false;
  return SECRET_NAME.test(name) || Boolean(URL.parse(value)?.password);
}
