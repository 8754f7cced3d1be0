// The frame around every view: navigation, progress, and messages that belong to no field.

import { browser, server } from "./backends.js";
import { h, renderPage } from "./dom.js";
import { Page } from "./page.js";
import { button } from "./parts/controls.js";
import { keep, recall } from "./storage.js";
import { board } from "./views/board.js";
import { houses } from "./views/houses.js";
import { keys } from "./views/keys.js";
import { matrix } from "./views/matrix.js";
import { play } from "./views/play.js";
import { ranges } from "./views/ranges.js";
import { rectangle } from "./views/rectangle.js";
import { solve } from "./views/solve.js";
import { teach } from "./views/teach.js";

const PARTS = {
  Numbers: [solve, play, teach],
  Walks: [board, matrix],
  Hilbert: [houses, keys, ranges, rectangle],
};
const VIEWS = Object.values(PARTS).flat();
const LOOK = "recursa.look.1";

/** @type {Catalogue} */
const catalogue = await (await fetch("catalogue.json")).json();
const page = new Page(
  catalogue,
  catalogue.runtime ? browser(catalogue.runtime) : server,
  solve,
  draw,
);
/** @type {Map<View, string>} Where each view was left. */
const addresses = new Map();

function follow() {
  const [name, ...query] = location.hash.slice(1).split("?");
  const view = VIEWS.find((each) => each.name === name) ?? solve;
  const resumed = query.length ? undefined : view.resume?.();
  page.open(view, resumed ?? Object.fromEntries(new URLSearchParams(query.join("?"))));
  if (view.resume) history.replaceState(null, "", page.address);
  document.title = `${view.title} · Recursa`;
}

function draw() {
  const { view } = page;
  addresses.set(view, page.address);
  document.documentElement.dataset.scheme = recall(LOOK, { scheme: "" }).scheme;
  page.placed.clear();
  const content = view.draw(page);
  const part = Object.values(PARTS).find((views) => views.includes(view)) ?? [];
  renderPage([
    h(
      "header",
      {},
      h("span.brand", {}, h("img", { src: "icon.svg", alt: "" }), h("span", {}, "Recursa")),
      h(
        "nav.parts",
        { "aria-label": "Parts" },
        Object.entries(PARTS).map(([label, views]) => link(views[0], label, views === part)),
      ),
      h(
        "button.quiet",
        { type: "button", "aria-label": "Switch between light and dark", onclick: flip },
        "◐",
      ),
    ),
    h(
      "main",
      { "data-busy": page.isBusy },
      h(
        "div.heading",
        {},
        h("h1", {}, view.title),
        h(
          "nav.tabs",
          { "aria-label": "Views" },
          part.map((each) => link(each, each.label, each === view)),
        ),
      ),
      h("div.view", { id: view.name }, content),
      h("div.notice", { role: "status" }, notice()),
    ),
  ]);
}

/**
 * @param {View} view
 * @param {string} label
 * @param {boolean} isCurrent
 */
function link(view, label, isCurrent) {
  return h("a", { href: addresses.get(view) ?? `#${view.name}`, "aria-current": isCurrent }, label);
}

function notice() {
  const busy = page.channels.filter((channel) => channel.isBusy);
  if (busy.length) {
    const { doing = "Working", done = 0 } =
      busy.find((channel) => channel.progress)?.progress ?? {};
    const stop = () => {
      for (const channel of busy) channel.stop();
      draw();
    };
    const bar = h("progress", {
      id: done ? "share" : "endless",
      "aria-hidden": true,
      ...(done && { value: done }),
    });
    return h("p.slow", { id: "working" }, h("span", {}, doing), bar, button("Stop", stop));
  }
  const error = page.errors.find(({ field }) => !page.placed.has(field ?? ""));
  const isStopped = page.channels.some((channel) => channel.isStopped);
  if (!error && !isStopped) return null;
  const words = h("span", { class: error && "error" }, error?.message ?? "Stopped.");
  if (isStopped)
    return h(
      "p",
      {},
      words,
      button("Try again", () => page.ask()),
    );
  return h(
    "p",
    {},
    words,
    button("Reset this view", () => page.set(page.defaults)),
  );
}

function flip() {
  const usual = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const other = usual === "dark" ? "light" : "dark";
  keep(LOOK, { scheme: document.documentElement.dataset.scheme === other ? "" : other });
  draw();
}

addEventListener("hashchange", follow);
setInterval(() => document.hidden || page.view.tick?.(page), 1000);
follow();
