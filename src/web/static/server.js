// Calling the server, and telling its refusals from its silence.

import { t, worded } from "./i18n.js";

let functions;

export const connect = (gradioServer) => (functions = gradioServer);

/** What the last pulse said: who is here, what they may do, and the state of the gold. */
export const session = {};

/** The server answered, and said no. */
export class Refusal extends Error {
  constructor(detail) {
    super(worded(detail.message));
    this.detail = detail;
    this.problems = detail.problems.map(worded);
  }
}

/** No answer came, so nothing can be assumed saved. */
export class Silence extends Error {
  constructor(loggedOut) {
    super(loggedOut ? t("Your login has ended.") : t("The server does not answer."));
    this.loggedOut = loggedOut;
  }
}

async function silence() {
  const probe = fetch("config", { method: "HEAD", signal: AbortSignal.timeout(3000) });
  return new Silence((await probe.catch(() => null))?.status === 401);
}

export async function call(name, values = {}, { seconds = 300 } = {}) {
  let timer;
  const late = new Promise((resolve) => (timer = setTimeout(resolve, seconds * 1000)));
  // Gradio resolves a failed call to undefined, whatever the cause.
  const reply = await Promise.race([functions[`arena_${name}`](values).catch(() => {}), late]);
  clearTimeout(timer);
  if (reply?.error) throw new Refusal(reply.error);
  if (reply?.result === undefined) throw await silence();
  return reply.result;
}

/** Send a file, and return the token by which actions name it. */
export async function upload(file) {
  if (file.size > session.max_upload_bytes) throw new Refusal(session.too_large);
  const address = `api/uploads?${new URLSearchParams({ name: file.name })}`;
  const response = await fetch(address, { method: "POST", body: file }).catch(() => null);
  const reply = await response?.json().catch(() => null);
  if (reply?.detail) throw new Refusal(reply.detail);
  if (!reply?.token) throw await silence();
  return reply.token;
}
