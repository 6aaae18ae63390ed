// Talking to the server.

/** The JSON answer to a GET, or to a POST of `body`. Throws an Error with the server's message, line and column. */
export async function call(path, body) {
  const posting = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  let response;
  try {
    // The origin has no credentials in it, as the page's own URL may, and fetch refuses those.
    response = await fetch(`${location.origin}/workbench/${path}`, body && posting);
  } catch {
    throw new Error("The server does not answer. Is xqmid serve still running?");
  }
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  throw Object.assign(new Error(`The server answered with status ${response.status}.`), answer?.error);
}

/**
 * Runs jobs of which only the last one counts. `card` is busy meanwhile, and `problem` shows a failure.
 * The function returned takes a promise, and what to do with its value or its error.
 */
export function latest(card, problem) {
  let current;
  return async (job, done, failed) => {
    current = job;
    card.ariaBusy = "true";
    problem.textContent = "";
    const [{ value, reason }] = await Promise.allSettled([job]);
    if (current !== job) return;
    card.ariaBusy = "false";
    if (reason) {
      problem.textContent = reason.message;
      failed?.(reason);
    } else {
      await done(value);
    }
  };
}
