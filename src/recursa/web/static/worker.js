// Pyodide, for the exported site. Its first message is the `Runtime`, and the rest are requests.

const folder = new URL("python/", import.meta.url).href;

/** @param {Progress} progress */
const report = (progress) => postMessage(JSON.stringify({ progress }));

/**
 * @param {Runtime} runtime
 * @returns {Promise<(request: string) => Promise<string>>}
 */
async function start({ archives, wheels }) {
  const downloads = archives.map(async (name) => (await fetch(folder + name)).arrayBuffer());
  /** @type {typeof import("pyodide")} */
  const { loadPyodide } = await import(`${folder}pyodide.mjs`);
  // Without `packageBaseUrl`, Pyodide would turn to a CDN.
  const python = await loadPyodide({ indexURL: folder, packageBaseUrl: folder });
  for (const archive of await Promise.all(downloads)) python.unpackArchive(archive, "wheel");
  const api = python.pyimport("recursa.web.api");
  api.become_worker();

  const unloaded = new Map(Object.entries(wheels));
  return async function answer(request) {
    try {
      report({ doing: "Working", done: 0 });
      return api.answer(request, (/** @type {string} */ line) => postMessage(line));
    } catch (error) {
      // The wheels are half of the site's size, and most questions need neither.
      const module = /No module named '(\w+)'\s*$/m.exec(String(error))?.[1] ?? "";
      if (!unloaded.has(module)) throw error;
      report({ doing: `Fetching ${module}` });
      await python.loadPackage(folder + unloaded.get(module));
      unloaded.delete(module);
      return answer(request);
    }
  };
}

self.onmessage = (first) => {
  const ready = start(first.data);
  self.onmessage = async ({ data }) => {
    try {
      const answer = await ready;
      postMessage(await answer(data));
    } catch (error) {
      const cause = String(error)
        .split("\n")
        .findLast((line) => /^\w*Error/.test(line));
      postMessage(JSON.stringify({ fault: `Python could not answer. ${cause}` }));
    }
  };
};
