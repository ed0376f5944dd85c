import { prose, text } from "../support/web.ts";

export const script = (body) => ({ body, headers: { "content-type": "text/javascript" } });
export const json = (value, headers = {}) => ({
  body: JSON.stringify(value),
  headers: { "content-type": "application/json", ...headers },
});

/** An empty page with this script, or with the one at this address. */
export function shell(code, head = "") {
  const tag = /^(\/|http)/.test(code) ? `<script src="${code}"></script>` : `<script>${code}</script>`;
  return `<!doctype html><html><head><title>App</title>${head}</head><body><div id="root"></div>${tag}</body></html>`;
}

/** A script that fills the page with this topic's words, and then those of the expression `more`. */
export const show = (topic, more = '""') => `root.innerHTML = "<p>${topic} ${prose(topic)} " + ${more} + "</p>";`;

export const disallow = (path) => text(`User-agent: *\nDisallow: ${path}`);
