// Asking the server. Ids are text throughout: as JavaScript numbers, long ones would lose digits.

export class Refusal extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

// The token lasts as long as the tab, and never enters the address.
export const keepToken = (token) => sessionStorage.setItem("token", token);

function authorization() {
  const token = sessionStorage.getItem("token");
  // A header holds bytes, which fetch takes as Latin-1.
  return token ? { Authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(token))}` } : {};
}

export async function get(path, parameters = {}, signal = undefined) {
  const query = new URLSearchParams(parameters);
  let response;
  try {
    response = await fetch(`${path}?${query}`, { signal, headers: query.has("user") ? authorization() : {} });
  } catch {
    throw new Refusal(0, "the server cannot be reached");
  }
  if (response.ok) return response.json();
  const problem = await response.json().catch(() => ({ detail: `the server answered ${response.status}` }));
  throw new Refusal(response.status, problem.detail);
}
