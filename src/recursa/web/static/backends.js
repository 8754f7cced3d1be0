// The two ways to `api.answer`. Each passes on the same reports of progress, and the same reply.

/** @type {BackEnd} */
export const server = {
  patience: 400,
  async ask(request, signal, report) {
    const headers = { "content-type": "application/json" };
    const response = await fetch("ask", { method: "POST", headers, body: request, signal }).catch(
      () => {
        throw new Error("The server cannot be reached. Is “recursa serve” still running?");
      },
    );
    if (response.status === 413) throw new Error("This is too much text for the page.");
    if (!response.ok || !response.body) throw new Error(`The server answered ${response.status}.`);
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let text = "";
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      text += part.value;
      // Whole lines only, and the last of them, which may be the reply, stays.
      const line = text.split("\n").at(-2);
      if (line?.startsWith('{"progress"')) report(JSON.parse(line).progress);
      text = text.slice(text.lastIndexOf("\n", text.length - 2) + 1);
    }
    const reply = JSON.parse(text);
    if (reply.fault) throw new Error(reply.fault);
    return reply;
  },
};

/**
 * Python in a worker, which takes one question at a time. Only ending it stops a question.
 * @param {Runtime} runtime
 * @returns {BackEnd}
 */
export function browser(runtime) {
  const start = () => {
    const started = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    started.postMessage(runtime);
    return started;
  };
  let worker = start();
  let isStarting = true;
  /** @type {Promise<unknown>} */
  let queue = Promise.resolve();

  /** @type {BackEnd["ask"]} */
  const run = (request, signal, report) =>
    new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const fail = (/** @type {unknown} */ reason) => {
        signal.onabort = null;
        worker.terminate();
        worker = start();
        isStarting = true;
        reject(reason);
      };
      signal.onabort = () => fail(signal.reason);
      worker.onerror = () => fail(new Error("Python could not be started in this browser."));
      worker.onmessage = ({ data }) => {
        const message = JSON.parse(data);
        isStarting = false;
        if (message.progress) return report(message.progress);
        if (message.fault) return fail(new Error(message.fault));
        signal.onabort = null;
        resolve(message);
      };
      if (isStarting) report({ doing: "Starting Python" });
      worker.postMessage(request);
    });

  return {
    patience: 2000,
    ask(request, signal, report) {
      const reply = queue.then(() => run(request, signal, report));
      queue = reply.catch(() => {});
      return reply;
    },
  };
}
