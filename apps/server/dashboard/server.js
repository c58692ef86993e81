// Requests to the server, with its token, and with a limit on how long each may take.

const PATIENCE_MS = 5000;

let token;

export function keepToken(given) {
  token = given ?? sessionStorage.token;
  if (token) sessionStorage.token = token;
  history.replaceState(null, "", location.pathname);
}

export function request(path, { body, patience = PATIENCE_MS } = {}) {
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  const signal = AbortSignal.timeout(patience);
  if (!body) return fetch(path, { headers, signal });
  headers["content-type"] = "application/json";
  return fetch(path, { method: "POST", headers, signal, body: JSON.stringify(body) });
}

/** Null if there is no good answer. The page's own polling tells of that. */
export async function read(path) {
  try {
    const response = await request(path);
    return response.ok ? await response.json() : null;
  } catch {
    return null;
  }
}
