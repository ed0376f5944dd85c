// Interception sees only ordinary requests. The other ways out are shut by leaving the browser no route to any address,
// and where a page can be denied the feature, by that too.
import type { BrowserContextOptions } from "playwright-core";

const HEAP_MB = 512;

export const BROWSER_FLAGS = [
  // Nothing resolves, not even an IP address, and so neither does the proxy that everything must go through.
  "--host-resolver-rules=MAP * ~NOTFOUND",
  "--proxy-server=http://nowhere.invalid:1",
  "--proxy-bypass-list=<-loopback>",
  // UDP goes round a proxy. Full Chromium takes the first spelling, and the headless shell the second.
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-domain-reliability",
  "--no-pings",
  "--disable-gpu",
  `--js-flags=--max-old-space-size=${HEAP_MB}`,
];

export const CONTEXT_OPTIONS: BrowserContextOptions = {
  serviceWorkers: "block",
  acceptDownloads: false,
  // Tall, so that what loads on scrolling into view is in view.
  viewport: { width: 1280, height: 4000 },
  // The same on every machine, or workers would take each other's renderings for changes.
  locale: "en-US",
  timezoneId: "UTC",
};

/** In place of the page's own. The sandbox denies popups, downloads and dialogs, and `connect-src` WebSockets. */
export const CONTENT_POLICY = [
  "sandbox allow-scripts allow-same-origin",
  "connect-src http: https: data: blob:",
  "img-src data: blob:",
  ...["worker", "frame", "object", "media", "font", "manifest"].map((kind) => `${kind}-src 'none'`),
].join("; ");

/** Runs before the page's scripts. No content policy covers these. */
export const WITHDRAW_FEATURES = `
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport"]) delete globalThis[name];`;
