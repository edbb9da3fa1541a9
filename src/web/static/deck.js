// A list of cards on which verdicts are given, by mouse or by key.

import { VERDICT_KEYS, answerSide, cardBody, cardFooter } from "./card.js";
import { fill, h } from "./dom.js";
import { verdictNames } from "./format.js";
import { editGold } from "./gold-editor.js";
import { t } from "./i18n.js";
import { cursor } from "./keys.js";
import * as outbox from "./outbox.js";
import { changed } from "./routes.js";
import { session } from "./server.js";
import { dialog, field, toast } from "./widgets.js";

const undoable = [];
const concerns = (card, { name, values }) => name === "save_verdict" && values.run === card.run && values.item === card.id;

/** What people said of the card, with this browser's unsent verdicts on top. */
function historyOf(card) {
  let history = card.human?.history ?? [];
  for (const { values, author } of outbox.waiting().filter((entry) => concerns(card, entry))) {
    if (values.undoes) history = history.filter((entry) => entry.action !== values.undoes);
    else if (!history.some((entry) => entry.action === values.action)) {
      history = [...history, { ...values, author, unsaved: true }];
    }
  }
  return history;
}

export function deck({ onmove, beyond } = {}) {
  const element = h(".cards");
  const position = cursor(element, { onmove: (at) => onmove?.(cards[at]), beyond });
  let cards = [];
  let saves = 0;

  function paint(card) {
    const article = element.children[cards.indexOf(card)];
    if (!article) return;
    const history = historyOf(card);
    article.dataset.verdict = history.at(-1)?.verdict ?? card.grade?.verdict ?? "unanswered";
    fill(article.lastChild, cardFooter(card, history, act));
  }

  function say(card, values) {
    const target = { run: card.run, item: card.id };
    undoable.push({ ...target, undoes: outbox.post("save_verdict", { ...target, ...values }) });
    paint(card);
  }

  const act = {
    judge(card, verdict) {
      if (!card.answer) return;
      const last = historyOf(card).at(-1);
      // Repeating another person's verdict agrees with it. Only repeating one's own clears it.
      const again = last?.verdict === verdict && last.author === session.name;
      say(card, { verdict: again ? null : verdict });
    },
    note(card) {
      const last = historyOf(card).at(-1);
      if (!last?.verdict) return toast(t("Give a verdict first; the note goes with it."));
      const input = h("input", { name: "note", maxlength: 2000, value: last.author === session.name && last.note });
      const submit = () => say(card, { verdict: last.verdict, note: input.value });
      dialog(card.gold.question, field(t("Note"), input), { confirm: t("Save"), submit });
    },
    edit(card) {
      const beside = card.answer && answerSide(card);
      // Live traffic has no gold. Its question becomes a new one, for a person to answer.
      const fresh = { question: card.gold.question, tags: [...card.gold.tags, "regression"] };
      editGold(card.gold.answer ? card.id : null, { beside, fresh }).catch((e) => toast(e.message, "bad"));
    },
  };

  function undo() {
    const last = undoable.pop();
    if (!last) return toast(t("There is nothing to undo."));
    outbox.post("save_verdict", last);
    const card = cards.find((other) => other.run === last.run && other.id === last.item);
    if (card) paint(card), position.moveTo(cards.indexOf(card));
    toast(t("Took back the last change to {id}.", { id: last.item }));
  }

  const stopListening = outbox.listen((saved) => {
    const card = saved && cards.find((other) => concerns(other, saved.entry));
    if (!card) return;
    saves += 1;
    card.human = saved.reply;
    // Once the entry has left the outbox, which happens right after this.
    queueMicrotask(() => (paint(card), outbox.waiting().length || changed()));
  });

  const article = (card) => h("article.card", { tabindex: -1, "data-id": card.id }, cardBody(card), h("footer"));
  // Brought into view first, so that no key acts on a card unseen.
  const onCurrent = (work) => () => cards.length && (position.moveTo(position.at()), work(cards[position.at()]));

  return {
    element,
    cards: () => cards,
    moveTo: position.moveTo,
    leave: stopListening,
    show(fresh) {
      cards = fresh;
      fill(element, cards.map(article));
      cards.forEach(paint);
      position.moveTo(0, { scroll: false });
    },
    /** Update the shown cards in place from `load()`. None moves or leaves under the cursor. */
    async update(load) {
      const [before, shown] = [saves, cards];
      const fresh = await load();
      if (saves !== before || cards !== shown) return;
      for (const [at, card] of cards.entries()) {
        const now = fresh.find((other) => other.id === card.id && other.run === card.run);
        const next = now && { ...card, gold_now: undefined, ...now };
        if (!next || JSON.stringify(next) === JSON.stringify({ gold_now: undefined, ...card })) continue;
        Object.assign(card, next);
        fill(element.children[at], cardBody(card), element.children[at].lastChild);
        paint(card);
      }
    },
    keys: [
      ...position.keys,
      ...Object.entries(VERDICT_KEYS).map(([verdict, key]) => [
        key,
        t("{verdict}; again to clear", { verdict: verdictNames()[verdict] }),
        onCurrent((card) => act.judge(card, verdict)),
      ]),
      ["N", t("Note"), onCurrent(act.note)],
      ["E", t("Edit gold"), onCurrent(act.edit)],
      ["U", t("Undo"), undo],
    ],
  };
}
