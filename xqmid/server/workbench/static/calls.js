// Talking to the server.

import { make } from "./dom.js";

/** The response to a GET, or to a POST of `body`. Throws an Error with the server's message, status and place. */
async function respond(path, body, signal) {
  const posting = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  let response;
  try {
    // The origin has no credentials in it, as the page's own URL may, and fetch refuses those.
    response = await fetch(`${location.origin}/workbench/${path}`, { signal, ...(body && posting) });
  } catch {
    throw new Error("The server does not answer. Is xqmid serve still running?");
  }
  if (response.ok) return response;
  const answer = await response.json().catch(() => null);
  throw Object.assign(new Error(`The server answered with status ${response.status}.`), answer?.error);
}

export const call = async (path, body, signal) => (await respond(path, body, signal)).json();

/** Saves the whole answer to a request as the file `name`, in a format. */
export async function download(request, name, format, signal) {
  const file = await (await respond("download", { ...request, format }, signal)).blob();
  const link = make("a", { href: URL.createObjectURL(file), download: `${name}.${format}` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/**
 * Gives a function that runs jobs, each of which stops the one before. `card` is busy meanwhile.
 * A job takes an AbortSignal, and its failure is shown in `problem`. The promise is of `{value}` or `{error}`,
 * or of `{}` for a job that was stopped.
 */
export function latest(card) {
  let current;
  let shown;
  return async (job, problem) => {
    current?.abort();
    const { signal } = (current = new AbortController());
    card.ariaBusy = "true";
    if (shown) shown.textContent = "";
    const [{ value, reason }] = await Promise.allSettled([job(signal)]);
    if (signal.aborted) return {};
    card.ariaBusy = "false";
    if (!reason) return { value };
    shown = problem;
    if (problem) problem.textContent = reason.message;
    return { error: reason };
  };
}

/** Waits for the user's next key. A job that is stopped meanwhile sends nothing. */
export const pause = () => new Promise((resolve) => setTimeout(resolve, 300));
