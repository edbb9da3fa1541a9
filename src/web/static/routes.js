// Addresses within the app: `#/run/ID?item=7`.

export function address(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value);
  return `#/${path}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

export function currentRoute() {
  const url = new URL(location.hash.replace(/^#\/*/, "/"), location.origin);
  const [page, part = ""] = url.pathname.slice(1).split("/");
  return { page, part, query: Object.fromEntries(url.searchParams) };
}

export const go = (path, query) => (location.hash = address(path, query));

/** Keep the address true to what is shown, without drawing the page again. */
export const remember = (path, query) =>
  history.replaceState(null, "", location.pathname + location.search + address(path, query));

export const runAddress = (run, query) => address(`run/${run}`, query);
export const questionAddress = (item) => address("question", { item });

/** Ask the shell to look for changes now, not at its next pulse. */
export const changed = () => dispatchEvent(new Event("arena:changed"));
