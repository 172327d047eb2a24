// Runs mermaid away from the page: it gets no DOM and no token, and can be stopped.

/** @typedef {{initialize(config: object): void, render(id: string, source: string): Promise<{svg: string}>}} Mermaid */
const scope = /** @type {{importScripts(url: string): void, mermaid: Mermaid}} */ (/** @type {unknown} */ (self));

scope.importScripts("vendor/mermaid.min.js");

onmessage = async ({ data: { source, dark } }) => {
  try {
    scope.mermaid.initialize({ securityLevel: "strict", theme: dark ? "dark" : "neutral" });
    postMessage({ svg: (await scope.mermaid.render("diagram", source)).svg });
  } catch (error) {
    postMessage({ problem: error instanceof Error ? error.message : String(error) });
  }
};
