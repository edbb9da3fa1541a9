// Blind labelling, one answer at a time. The server sends this page no verdict.

import { sides } from "../card.js";
import { fill, h } from "../dom.js";
import { number, person } from "../format.js";
import { t } from "../i18n.js";
import * as outbox from "../outbox.js";
import { address } from "../routes.js";
import { call } from "../server.js";
import { button, empty, heading, verdictBadge } from "../widgets.js";

export async function labelPage({ part: run, query: { mode = "" } }) {
  const { name, ids, page_size: size, rubric } = await call("blind_queue", { run, mode });
  const [element, batches, given] = [h(".stack"), new Map(), new Map()];
  const report = (kind) => h(`a.button.${kind}`, { href: address(`audit/${run}`) }, t("See the report"));
  const levels = rubric?.levels ?? [];
  const choices = levels.length
    ? levels.map(({ score }) => ({ label: score, text: String(score), key: String(score), kind: score >= rubric.passing ? "correct" : "wrong" }))
    : [{ label: "correct", text: t("Correct"), key: "1", kind: "correct" }, { label: "wrong", text: t("Wrong"), key: "2", kind: "wrong" }];
  let at = 0;

  function batchOf(index) {
    const first = index - (index % size);
    if (!batches.has(first)) {
      const asked = call("blind_cards", { run, mode, ids: ids.slice(first, first + size) });
      batches.set(first, asked);
      asked.catch(() => batches.delete(first));
    }
    return batches.get(first);
  }

  function save(label) {
    given.set(ids[at], label);
    outbox.post("save_label", { run, item: ids[at], label, settles: mode === "settle" });
  }

  const choose = (label) => at < ids.length && (save(label), show(at + 1));
  const undo = async () => at > 0 && (await show(at - 1), (given.get(ids[at]) ?? null) !== null && (save(null), show(at)));

  function cardOf(card) {
    const choice = ({ label, text, key, kind }) => button(text, () => choose(label), { kind, key: key !== text && key, "aria-pressed": String(given.get(card.id) === label) });
    return h("article.card.current", { "data-id": card.id },
      h("header", h("h3.text", card.gold.question)),
      sides(card),
      h("footer",
        h(".opinions", card.votes.map((vote) => h(".said", verdictBadge(vote.label), vote.score, " ", h("strong", person(vote.author))))),
        h(".row.actions",
          h(".segments.verdicts", choices.map(choice)),
          button(t("Skip"), () => show(at + 1), { kind: "quiet", key: "J" }),
          button(t("Previous"), () => show(at - 1), { kind: "quiet", key: "K", disabled: at === 0 }))));
  }

  async function show(index) {
    if (index < 0 || index > ids.length) return;
    const card = index < ids.length && (await batchOf(index))[index % size];
    at = index;
    if (index + size / 2 < ids.length) batchOf(index + size / 2);
    const done = [...given.values()].filter((label) => label !== null).length;
    fill(element,
      heading(t("Blind labelling: {name}", { name }), h("span.muted", t("{done} of {total} done", { done: number(done), total: number(ids.length) })), card && report("")),
      h("progress", { value: done, max: ids.length || 1, "aria-label": t("Labels") }),
      card
        ? [
            h("p.muted", rubric ? t(rubric.dimension) : t("Does the answer carry every key fact of the gold, and contradict none?")),
            cardOf(card),
            levels.map(({ score, anchor }) => h("p.muted", h("kbd", score), " ", t(anchor))),
          ]
        : empty(t("That is the end of the sample."), report("primary")));
    scrollTo(0, 0);
  }

  await show(0);
  return {
    element,
    keys: [
      ...choices.map(({ label, text, key }) => [key, text, () => choose(label)]),
      ["J", t("Skip"), () => show(at + 1)],
      ["K", t("Previous"), () => show(at - 1)],
      ["U", t("Undo"), undo],
    ],
  };
}
