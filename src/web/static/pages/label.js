// Blind labelling, one answer at a time. The server sends this page no verdict.

import { answerSide, goldSide } from "../card.js";
import { fill, h } from "../dom.js";
import { number, person } from "../format.js";
import { t } from "../i18n.js";
import * as outbox from "../outbox.js";
import { address } from "../routes.js";
import { call } from "../server.js";
import { button, empty, heading, verdictBadge } from "../widgets.js";

export async function labelPage({ part: run, query: { mode = "" } }) {
  const { name, ids, page_size: size } = await call("blind_queue", { run, mode });
  const [element, batches, given] = [h(".stack"), new Map(), new Map()];
  const report = (kind) => h(`a.button.${kind}`, { href: address(`audit/${run}`) }, t("See the report"));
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
  const undo = async () => at > 0 && (await show(at - 1), given.get(ids[at]) && (save(null), show(at)));

  function cardOf(card) {
    const choice = (label, text, key) => button(text, () => choose(label), { kind: label, key, "aria-pressed": String(given.get(card.id) === label) });
    return h("article.card.current", { "data-id": card.id },
      h("header", h("h3.text", card.gold.question)),
      h(".sides", goldSide(card.gold), answerSide(card)),
      h("footer",
        h(".opinions", card.votes.map((vote) => h(".said", verdictBadge(vote.label), h("strong", person(vote.author))))),
        h(".row.actions",
          h(".segments.verdicts", choice("correct", t("Correct"), "1"), choice("wrong", t("Wrong"), "2")),
          button(t("Skip"), () => show(at + 1), { kind: "quiet", key: "J" }),
          button(t("Previous"), () => show(at - 1), { kind: "quiet", key: "K", disabled: at === 0 }))));
  }

  async function show(index) {
    if (index < 0 || index > ids.length) return;
    const card = index < ids.length && (await batchOf(index))[index % size];
    at = index;
    if (index + size / 2 < ids.length) batchOf(index + size / 2);
    const done = [...given.values()].filter(Boolean).length;
    fill(element,
      heading(t("Blind labelling: {name}", { name }), h("span.muted", t("{done} of {total} done", { done: number(done), total: number(ids.length) })), card && report("")),
      h("progress", { value: done, max: ids.length || 1, "aria-label": t("Labels") }),
      card
        ? [h("p.muted", t("Does the answer carry every key fact of the gold, and contradict none?")), cardOf(card)]
        : empty(t("That is the end of the sample."), report("primary")));
    scrollTo(0, 0);
  }

  await show(0);
  return {
    element,
    keys: [
      ["1", t("Correct"), () => choose("correct")],
      ["2", t("Wrong"), () => choose("wrong")],
      ["J", t("Skip"), () => show(at + 1)],
      ["K", t("Previous"), () => show(at - 1)],
      ["U", t("Undo"), undo],
    ],
  };
}
