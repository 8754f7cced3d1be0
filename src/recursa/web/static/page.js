// What a view draws from: its fields, which the address holds, and the replies to them.

import { Channel } from "./channel.js";

const TYPING_PAUSE = 200;
/** Changes to the same fields that come closer together than this are one step of Back. */
const SAME_EDIT = 800;
/** Browsers refuse to change the address very often. */
const ADDRESS_PAUSE = 120;

export class Page {
  /** @type {Fields} */
  fields = {};
  /** @type {Set<string>} The fields whose messages have been drawn beside them. */
  placed = new Set();
  /** @type {Map<string, Channel>} */
  #channels = new Map();
  #edit = { names: "", at: 0 };
  #askTimer = 0;
  #addressTimer = 0;
  #unwritten = "";

  /**
   * @param {Catalogue} catalogue
   * @param {BackEnd} backEnd
   * @param {View} view
   * @param {() => void} redraw
   */
  constructor(catalogue, backEnd, view, redraw) {
    this.catalogue = catalogue;
    this.view = view;
    this.redraw = redraw;
    for (const [question, reply] of Object.entries(catalogue.openings)) {
      const known = new Map([[this.request(question, {}), reply]]);
      this.#channels.set(question, new Channel(backEnd, known, () => this.#changed()));
    }
  }

  /** @returns {Fields} */
  get defaults() {
    return Object.assign({}, ...this.view.questions.map((name) => this.catalogue.defaults[name]));
  }

  /** It spells out the defaults too, so that a link outlives a change of them. */
  get address() {
    const { defaults } = this;
    const given = Object.entries(this.fields).filter(([name, text]) => text || defaults[name]);
    return `#${this.view.name}?${new URLSearchParams(given)}`;
  }

  get channels() {
    return this.view.questions.map((question) => this.channel(question));
  }

  get isBusy() {
    return this.#askTimer !== 0 || this.channels.some((channel) => channel.isBusy);
  }

  /** @param {string} question */
  channel(question) {
    return /** @type {Channel} */ (this.#channels.get(question));
  }

  /**
   * @param {string} question
   * @param {Fields} fields
   */
  request(question, fields) {
    const own = Object.entries(this.catalogue.defaults[question]);
    const filled = own.map(([name, usual]) => [name, fields[name] ?? usual]);
    return JSON.stringify({ ask: question, ...Object.fromEntries(filled) });
  }

  /**
   * Follow the address.
   * @param {View} view
   * @param {Fields} given
   */
  open(view, given) {
    this.#unwritten = "";
    this.#edit.names = "";
    if (view !== this.view) for (const channel of this.channels) channel.leave();
    this.view = view;
    const fields = Object.entries(this.defaults).map(([name, usual]) => [
      name,
      given[name] ?? usual,
    ]);
    this.fields = Object.fromEntries(fields);
    this.ask();
  }

  /**
   * @param {Fields} changes
   * @param {"tap" | "drag" | "typing" | "amend"} how A run of drags or of typing is one step of
   * Back, and an amendment is none.
   */
  set(changes, how = "tap") {
    if (Object.entries(changes).every(([name, text]) => this.fields[name] === text))
      return this.redraw();
    Object.assign(this.fields, changes);
    const edit = { names: Object.keys(changes).join(), at: performance.now() };
    const goesOn =
      how !== "tap" && edit.names === this.#edit.names && edit.at - this.#edit.at < SAME_EDIT;
    this.#edit = edit;
    if (goesOn || how === "amend") this.#unwritten = this.address;
    if (goesOn) this.#addressTimer ||= setTimeout(() => this.#writeAddress(), ADDRESS_PAUSE);
    else this.#writeAddress();
    if (!goesOn && how !== "amend") history.pushState(null, "", this.address);
    if (how !== "typing") return this.ask();
    clearTimeout(this.#askTimer);
    this.#askTimer = setTimeout(() => this.ask(), TYPING_PAUSE);
    this.redraw();
  }

  #writeAddress() {
    if (this.#unwritten) history.replaceState(null, "", this.#unwritten);
    this.#unwritten = "";
    this.#addressTimer = 0;
  }

  #changed() {
    if (!this.isBusy) this.view.settled?.(this);
    this.redraw();
  }

  ask() {
    clearTimeout(this.#askTimer);
    this.#askTimer = 0;
    for (const question of this.view.questions) {
      const fields = this.view.relevant?.(this, question) ?? this.fields;
      this.channel(question).ask(this.request(question, fields));
    }
    this.#changed();
  }

  /**
   * While a newer one is on its way, this is still the earlier one.
   * @param {string} question
   * @returns {any}
   */
  answer(question = this.view.questions[0]) {
    return this.channel(question).reply.answer;
  }

  /**
   * For a picture that is also a control, and so must outlast a refusal.
   * @returns {any}
   */
  get lastAnswer() {
    return this.channels[0].lastAnswer;
  }

  get errors() {
    return this.channels.flatMap((channel) => channel.reply.error ?? []);
  }

  /**
   * The message for a field, which the caller is to draw.
   * @param {string} name
   */
  error(name) {
    this.placed.add(name);
    return this.errors.find((error) => error.field === name)?.message;
  }
}
