import { h } from "../dom.js";
import { button, checkbox, form, segments, select, text } from "../parts/controls.js";
import { headline, quantity, recipe } from "../parts/results.js";
import { games, levels } from "../parts/rules.js";
import { keep, recall } from "../storage.js";

/**
 * @typedef {object} Position
 * @property {string} puzzle As `puzzleOf` names it.
 * @property {string} target
 * @property {string} rules
 * @property {(string | null)[]} tiles
 * @property {Record<string, string>} signs
 * @property {string[]} moves Those that were allowed.
 * @property {string[]} steps
 * @property {string | null} solution
 * @property {string | null} advice A hint, or why the last move was refused.
 */

const KEY = "recursa.play.1";
const UNPLAYED = {
  /** @type {Record<string, string[]>} The deals, by game and level. */
  solved: {},
  /** @type {Fields | undefined} */
  fields: undefined,
  isTimed: false,
  /** @type {Record<string, number>} The time spent on each of the latest puzzles. */
  seconds: {},
};
const saved = () => recall(KEY, UNPLAYED);
const save = (/** @type {Partial<typeof UNPLAYED>} */ changes) =>
  keep(KEY, { ...saved(), ...changes });

const MOST_CLOCKS = 50;
const AFRESH = { moves: "", hint: "" };
/** The tile and the sign that wait for a second tile. */
let held = { puzzle: "", tile: -1, op: "" };

/** @type {View} */
export const play = {
  name: "play",
  label: "Play",
  title: "Make the target yourself",
  questions: ["play"],
  resume: () => saved().fields,
  tick(page) {
    if (!saved().isTimed || page.isBusy || page.answer()?.solution !== null) return;
    const others = Object.entries(saved().seconds).slice(-MOST_CLOCKS);
    save({ seconds: { ...Object.fromEntries(others), [puzzleOf(page)]: seconds(page) + 1 } });
    page.redraw();
  },
  settled: record,
  draw(page) {
    if (held.puzzle !== puzzleOf(page)) held = { puzzle: puzzleOf(page), tile: -1, op: "" };
    const answer = page.answer();
    return [
      h("section.stage", {}, page.lastAnswer && table(page, page.lastAnswer)),
      h("section.panel", {}, settings(page), recipe(answer)),
    ];
  },
};

const puzzleOf = (/** @type {Page} */ { fields }) =>
  [fields.game, fields.level, fields.deal, fields.hand].join();
const solvedIn = (/** @type {Fields} */ { game, level }) =>
  saved().solved[`${game} ${level}`] ?? [];

const seconds = (/** @type {Page} */ page) => saved().seconds[puzzleOf(page)] ?? 0;

/** @param {Page} page */
function record(page) {
  if (!page.answer()) return;
  const { fields } = page;
  const isWon = page.answer().solution && !fields.hand.trim();
  const won = isWon && {
    [`${fields.game} ${fields.level}`]: [...new Set([...solvedIn(fields), fields.deal])],
  };
  save({ fields, solved: { ...saved().solved, ...won } });
}

/**
 * The fields for the first deal that is not yet solved.
 * @param {Fields} fields
 */
function unsolved(fields, deal = 1) {
  let next = deal;
  while (solvedIn(fields).includes(String(next))) next += 1;
  return { ...AFRESH, game: fields.game, level: fields.level, hand: "", deal: String(next) };
}

/**
 * @param {Page} page
 * @param {Position} position
 */
function table(page, position) {
  // These may be the tiles of an earlier puzzle, which must take no taps.
  const isLive = position.puzzle === puzzleOf(page);
  // Quick taps may come before the last move has been answered.
  const moves =
    page.isBusy || !isLive ? page.fields.moves.split(" ").filter(Boolean) : position.moves;
  const hold = (/** @type {number} */ tile, op = "") => {
    if (isLive) held = { ...held, tile, op };
    page.redraw();
  };
  const go = (/** @type {string[]} */ made, tile = -1) => {
    hold(tile);
    page.set({ moves: made.join(" "), hint: "" });
  };
  const tap = (/** @type {number} */ place) => {
    if (held.op && held.tile !== place) go([...moves, `${held.tile}${held.op}${place}`], place);
    else hold(place);
  };
  const choose = (/** @type {string} */ op) => position.tiles[held.tile] && hold(held.tile, op);

  const tiles = position.tiles.map((number, place) => {
    if (number === null) return h("span.tile.gone");
    const props = {
      type: "button",
      "aria-label": number,
      "aria-pressed": place === held.tile,
      onclick: () => tap(place),
    };
    return h("button.tile", props, quantity(number));
  });
  const signs = Object.entries(position.signs).map(([op, sign]) =>
    button(sign, () => choose(op), { class: "tile", "aria-pressed": op === held.op }),
  );
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (!(event.key in position.signs) || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    choose(event.key);
  };
  const next = () => page.set(unsolved(page.fields, (Number(page.fields.deal) || 0) + 1));
  return h(
    "div.game.result",
    { onkeydown, "aria-busy": page.isBusy || !isLive || !page.answer() },
    h("h2.target", { "aria-live": "polite" }, "Make ", h("b", {}, position.target)),
    h(
      "div.tiles",
      { role: "group", "aria-label": "Tiles", style: `--across: ${across(tiles.length)}` },
      tiles,
    ),
    h("div.signs", { role: "group", "aria-label": "Signs" }, signs),
    headline(
      h("p.advice", { class: position.solution && "won" }, advice(position)),
      h("p.unseen", {}, position.steps.at(-1)),
    ),
    h(
      "div.actions",
      {},
      button("Undo", () => go(moves.slice(0, -1)), { "aria-disabled": !moves.length }),
      button("Restart", () => go([]), { "aria-disabled": !moves.length }),
      button("Hint", () => page.set({ moves: moves.join(" "), hint: "yes" }), {
        "aria-disabled": !!position.solution,
      }),
      button(position.solution ? "Next" : "Skip", next, { class: position.solution && "main" }),
    ),
    h(
      "ol.steps",
      { "aria-label": "Your steps" },
      position.steps.map((step) => h("li", {}, step)),
    ),
  );
}

const across = (/** @type {number} */ tiles) => (tiles > 4 ? 3 : tiles);

/** @param {Position} position */
function advice({ solution, advice, target, tiles }) {
  if (solution) return `✓ Solved: ${solution} = ${target}`;
  const left = tiles.filter(Boolean);
  if (left.length === 1) return `That makes ${left[0]}, not ${target}. Undo a step.`;
  const then = held.op ? "Tap another tile." : "Tap a sign, or another tile.";
  return [advice && h("span", {}, advice), h("span", {}, tiles[held.tile] ? then : "Tap a tile.")];
}

/** @param {Page} page */
function settings(page) {
  const { fields } = page;
  const { isTimed } = saved();
  const time = new Date(1000 * seconds(page))
    .toISOString()
    .slice(11, 19)
    .replace(/^00:0?/, "");
  const setTimer = (/** @type {boolean} */ isOn) => {
    save({ isTimed: isOn });
    page.redraw();
  };
  const dealt = `Puzzle ${fields.deal}. Solved at this level: ${solvedIn(fields).length}.`;
  return form(
    page,
    h("p.wide.progress", {}, fields.hand ? "Your own puzzle" : dealt),
    segments("Level", levels(page), fields.level, (level) =>
      page.set(unsolved({ ...fields, level })),
    ),
    select(page, "game", "Game", games(page.catalogue.choices.games), {
      also: (game) => unsolved({ ...fields, game }),
    }),
    text(page, "hand", "Your own puzzle", { placeholder: "3 3 8 8 = 24", also: () => AFRESH }),
    h(
      "div.wide.timer",
      {},
      checkbox("Timer", isTimed, setTimer),
      isTimed && h("b", { role: "timer" }, time),
    ),
    h("p.wide.muted", {}, page.answer()?.rules),
  );
}
