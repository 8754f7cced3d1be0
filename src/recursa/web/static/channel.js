// One question, asked again and again as its fields change. One request runs at a time, and the
// newest waits, so dragging a slider makes no backlog and a late reply never replaces a newer one.

const REMEMBERED = 200;

export class Channel {
  /** @type {Reply} */
  reply = {};
  /** @type {unknown} The last answer, even if a refusal came after it. */
  lastAnswer;
  /** @type {Progress | undefined} */
  progress;
  isStopped = false;

  #wanted = "";
  /** Requests are numbered: the newest, and the one that `reply` belongs to. */
  #asked = 0;
  #shown = 0;
  /** @type {{controller: AbortController, since: number} | undefined} */
  #running;
  #backEnd;
  #known;
  #changed;

  /**
   * @param {BackEnd} backEnd
   * @param {Map<string, Reply>} known Replies by their request.
   * @param {() => void} changed
   */
  constructor(backEnd, known, changed) {
    this.#backEnd = backEnd;
    this.#known = known;
    this.#changed = changed;
  }

  get isBusy() {
    return this.#shown < this.#asked;
  }

  /** @param {string} request */
  ask(request) {
    if (request === this.#wanted) return;
    this.#wanted = request;
    this.#asked += 1;
    this.isStopped = false;
    const known = this.#known.get(request);
    if (known) this.#show(known, this.#asked);
    if (this.#running) this.#dropIfSlow();
    else this.#run();
  }

  stop() {
    if (!this.isBusy) return;
    this.#running?.controller.abort();
    this.#end({});
  }

  /** For a view that is being left. */
  leave() {
    if (!this.isBusy) return;
    this.#end({});
    this.#dropIfSlow();
  }

  /** @param {Reply} reply One that is no answer, so that the same request may be tried again. */
  #end(reply) {
    this.#show(reply, this.#asked);
    this.#wanted = "";
    this.isStopped = true;
  }

  async #run() {
    while (this.isBusy) {
      const [request, number] = [this.#wanted, this.#asked];
      const running = { controller: new AbortController(), since: performance.now() };
      this.#running = running;
      try {
        const reply = await this.#backEnd.ask(request, running.controller.signal, (progress) => {
          // Loading has no share that is done, and does not count as the question's own time.
          if (progress.done === undefined) running.since = Number.POSITIVE_INFINITY;
          else running.since = Math.min(running.since, performance.now());
          this.progress = progress;
          this.#changed();
        });
        this.#remember(request, reply);
        if (request === this.#wanted) this.#show(reply, this.#asked);
        else if (reply.answer) this.#show(reply, number);
      } catch (error) {
        const isDropped = running.controller.signal.aborted || number < this.#asked;
        if (!isDropped) this.#end({ error: { message: /** @type {Error} */ (error).message } });
      }
      this.#running = this.progress = undefined;
      this.#changed();
    }
  }

  /** The running request is no longer wanted. */
  #dropIfSlow(running = this.#running) {
    if (!running || running !== this.#running) return;
    if (performance.now() - running.since > this.#backEnd.patience) running.controller.abort();
    else setTimeout(() => this.#dropIfSlow(running), 100);
  }

  /**
   * @param {Reply} reply
   * @param {number} number
   */
  #show(reply, number) {
    if (number <= this.#shown) return;
    this.#shown = number;
    this.reply = reply;
    this.lastAnswer = reply.answer ?? this.lastAnswer;
  }

  /**
   * @param {string} request
   * @param {Reply} reply
   */
  #remember(request, reply) {
    if (reply.answer) this.#known.set(request, reply);
    const [oldest] = this.#known.keys();
    if (this.#known.size > REMEMBERED) this.#known.delete(oldest);
  }
}
