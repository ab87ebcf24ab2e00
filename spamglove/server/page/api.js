// Calls to the server, and their failures in plain words.
import { byId } from "./dom.js";

export class TokenError extends Error {}
let retry = null;

export async function request(path, { json, body, type = "application/json", signal } = {}) {
  const token = byId("token").value.trim();
  const headers = { "Content-Type": type };
  // A header holds bytes, which the server compares with the token's UTF-8.
  if (token) headers.Authorization = `Bearer ${String.fromCharCode(...new TextEncoder().encode(token))}`;
  body ??= json && JSON.stringify(json);
  const response = await fetch(path, { method: body ? "POST" : "GET", headers, body, signal }).catch((error) => {
    signal?.throwIfAborted();
    throw new Error("The server does not answer. Start it again, and then try once more.", { cause: error });
  });
  if (response.ok) {
    byId("token-row").hidden = true;
    return response;
  }
  throw await failure(response, token);
}

export async function call(path, json, signal) {
  const answer = await (await request(path, { json, signal })).json();
  signal?.throwIfAborted();
  return answer;
}

async function failure(response, token) {
  const { detail, columns } = await response.json().catch(() => ({}));
  if (response.status === 403 && token) return new TokenError("This token may check messages, but not correct them.");
  if (response.status === 401) {
    byId("token-row").hidden = false;
    return new TokenError(token ? "That is not this server’s token. Check it, and send it again." : "Enter the server’s token to go on.");
  }
  const message = detail ?? `The server could not do this (error ${response.status}). Try again.`;
  return Object.assign(new Error(message), { columns });
}

// Runs what the user asked for, and shows any failure. A missing token only puts it off.
export async function attempt(action) {
  byId("error").hidden = true;
  try {
    await action();
  } catch (error) {
    if (error.name === "AbortError") return;
    if (error instanceof TokenError) {
      retry = action;
      byId("token-row").hidden = false;
      byId("token").focus({ preventScroll: true });
    }
    byId("error").textContent = error.message;
    byId("error").hidden = false;
  }
}

// Sends what was put off; or, if nothing was, asks for something that needs the token.
export function tryToken() {
  const action = retry ?? (() => request("openapi.json"));
  retry = null;
  return attempt(action);
}
