// Blind voting, one pair at a time. The server sends this page no run's name and no result.

import { answerSide, goldSide } from "../card.js";
import { fill, h } from "../dom.js";
import { number } from "../format.js";
import { t } from "../i18n.js";
import * as outbox from "../outbox.js";
import { address } from "../routes.js";
import { call } from "../server.js";
import { button, empty, heading } from "../widgets.js";

const side = (answer) =>
  h(".contender", answerSide({ answer }), answer.whole && h("details", h("summary", t("The whole answer")), h("p.text", answer.whole)));

export async function votePage(pair) {
  const { ids, page_size: size } = await call("duel_queue", pair);
  const [element, cards, given] = [h(".stack"), new Map(), new Map()];
  const choices = [["1", t("Left is better"), "first"], ["2", t("Right is better"), "second"], ["3", t("Tie"), "tie"], ["4", t("Both fail"), "both_fail"]];
  const report = (kind) => h(`a.button.${kind}`, { href: address("duel", pair) }, t("See the report"));
  let at = 0;

  function save(choice) {
    if (choice) given.set(ids[at], choice);
    else given.delete(ids[at]);
    outbox.post("save_duel_vote", { ...pair, item: ids[at], choice });
  }

  const choose = (choice) => at < ids.length && (save(choice), show(at + 1));
  const undo = async () => at > 0 && (await show(at - 1), given.has(ids[at]) && (save(null), show(at)));

  const cardOf = ({ id, gold, answers }) =>
    h("article.card.current", { "data-id": id },
      h("header", h("h3.text", gold.question)),
      gold.answer && h(".sides.alone", goldSide(gold)),
      h(".sides.even", answers.map(side)),
      h("footer",
        h(".row.actions",
          h(".segments", choices.map(([key, text, choice]) => button(text, () => choose(choice), { key, "aria-pressed": String(given.get(id) === choice) }))),
          button(t("Skip"), () => show(at + 1), { kind: "quiet", key: "J" }),
          button(t("Previous"), () => show(at - 1), { kind: "quiet", key: "K", disabled: at === 0 }))));

  async function show(index) {
    if (index < 0 || index > ids.length) return;
    if (index < ids.length && !cards.has(ids[index])) {
      for (const card of await call("duel_cards", { ...pair, ids: ids.slice(index, index + size) })) cards.set(card.id, card);
    }
    at = index;
    const card = cards.get(ids[at]);
    fill(element,
      heading(t("Which answer is better?"), h("span.muted", t("{done} of {total} done", { done: number(given.size), total: number(ids.length) })), card && report("")),
      h("progress", { value: given.size, max: ids.length || 1, "aria-label": t("Vote blind") }),
      card ? cardOf(card) : empty(t("There are no more pairs to vote on."), report("primary")));
    scrollTo(0, 0);
  }

  await show(0);
  return {
    element,
    keys: [
      ...choices.map(([key, text, choice]) => [key, text, () => choose(choice)]),
      ["J", t("Skip"), () => show(at + 1)],
      ["K", t("Previous"), () => show(at - 1)],
      ["U", t("Undo"), undo],
    ],
  };
}
