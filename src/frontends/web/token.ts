export const TOKEN_KEY = 'minicode.token';

/** Moves the token out of the address, where the history and screenshots would keep it. */
export function adoptToken(): void {
  const token = new URLSearchParams(location.search).get('token');
  if (!token) return;
  localStorage.setItem(TOKEN_KEY, token);
  history.replaceState(null, '', `/${location.hash}`);
}

/** Unlike a cookie, this storage is not shared with other ports of the host. */
export function storedToken(): string | null {
  return localStorage.getItem(TOKEN_KEY);
}
