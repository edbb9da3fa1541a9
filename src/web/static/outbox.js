// Verdicts on their way to the server. Each is painted at once, sent in order, and kept in the
// browser until the server has acknowledged it, so neither a reload nor a lost login loses one.

import { call, session } from "./server.js";

const RETRY_MS = 2000;
const storageKey = `arena-outbox:${location.pathname}`;
const listeners = new Set();
let sending = false;

/** Why the oldest entry is still here; null while all goes well. */
export let trouble = null;

export const waiting = () => JSON.parse(localStorage.getItem(storageKey) ?? "[]");
const keep = (entries) => localStorage.setItem(storageKey, JSON.stringify(entries));
const tell = (saved) => listeners.forEach((listener) => listener(saved));

/** Hear of every change, with `{entry, reply}` when one was saved. Returns how to stop. */
export function listen(listener) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Queue a call of the action `name`. The server saves each `action` id only once. */
export function post(name, values) {
  const action = crypto.getRandomValues(new Uint32Array(3)).join("-");
  keep([...waiting(), { name, values: { ...values, action }, author: session.name }]);
  send();
  return action;
}

export function drop(entry) {
  keep(waiting().filter((other) => other.values.action !== entry.values.action));
  trouble = null;
  tell();
}

/** Resolves once all is saved. Rejects if something cannot be, so that nothing builds on it. */
export function drained() {
  return new Promise((resolve, reject) => {
    const check = () => (!waiting().length ? (stop(), resolve()) : trouble && (stop(), reject(trouble)));
    const stop = listen(check);
    send();
    check();
  });
}

export async function send() {
  if (sending) return;
  sending = true;
  try {
    for (let entry; (entry = waiting()[0]); ) {
      const given = entry.author === session.name ? {} : { given_by: entry.author };
      const reply = await call(entry.name, { ...entry.values, ...given }, { seconds: 8 });
      tell({ entry, reply });
      drop(entry);
    }
  } catch (error) {
    trouble = error;
    tell();
    setTimeout(send, RETRY_MS);
  } finally {
    sending = false;
  }
}

addEventListener("beforeunload", (event) => trouble && waiting().length && event.preventDefault());
