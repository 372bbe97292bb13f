const KEY = 'minicode.token';

/** Moves the token out of the address, where the history and screenshots would keep it. */
export function adoptToken(): boolean {
  const token = /[?#&]token=([^&#]+)/.exec(location.href)?.[1];
  if (!token) return false;
  localStorage.setItem(KEY, token);
  history.replaceState(null, '', '/');
  return true;
}

/** Unlike a cookie, this storage is not shared with other ports of the host. */
export function storedToken(): string | null {
  return localStorage.getItem(KEY);
}
