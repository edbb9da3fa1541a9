// Choosing a file and having the server check it, for answers and for gold alike.

import { fill, h } from "./dom.js";
import { t } from "./i18n.js";
import { upload } from "./server.js";
import { button, notice, problem } from "./widgets.js";

export const columnsTaken = (columns) =>
  h("p.muted", t("Columns taken: {columns}", {
    columns: Object.entries(columns).map(([field, name]) => (field === name ? name : `${field} ← “${name}”`)).join(", "),
  }));

/** `check({token, columns})` returns what to show for a good file. `recheck` runs it again. */
export function fileForm(label, check, { onchoose = () => {}, hint } = {}) {
  const outcome = h(".stack", { "aria-live": "polite" });
  const chosen = h("span.muted", hint ?? t("or drop it here: JSONL, JSON, CSV, TSV or XLSX"));
  let [file, latest] = [null, 0];

  function whichColumn({ field, candidates }) {
    const use = (name) => ((file.columns[field] = name), recheck());
    return h(".row", candidates.map((name) => button(t("Use “{name}”", { name }), () => use(name))));
  }

  async function show(work) {
    const turn = ++latest;
    fill(outcome, notice("", t("Checking the file…")));
    const shown = await work().catch((error) => [problem(error), error.detail?.candidates && whichColumn(error.detail)]);
    if (turn === latest) fill(outcome, shown);
  }

  const recheck = () => file && show(async () => check({ token: await file.token, columns: file.columns }));

  function choose(picked, token = upload(picked), columns = {}) {
    chosen.textContent = picked.name;
    onchoose(picked);
    file = { token, columns };
    recheck();
  }

  const onchange = () => input.files[0] && choose(input.files[0]);

  // Emptied on each click, so that the same file can be chosen again once it is mended.
  const input = h("input", { type: "file", "aria-label": label, onchange, onclick: () => (input.value = "") });
  return { picker: h("label.drop", input, h("strong", label), chosen), outcome, recheck, choose };
}
