/** What a page asks for. Nothing else is fetched: no images, media, fonts or frames. */
export interface ResourceRequest {
  url: string;
  kind: "script" | "style" | "data";
  /** Those that the page chose, such as `accept` or an API key. */
  headers: Record<string, string>;
}

/** Never a redirect, which the browser would follow by itself. */
export interface Resource {
  status: number;
  headers: Record<string, string>;
  body: Uint8Array;
}

export interface RenderJob {
  url: string;
  bytes: Uint8Array;
  contentType: string | undefined;
  userAgent: string;
  /** For the page's own work. It does not run while the page waits for `load`. */
  timeoutMs: number;
  signal: AbortSignal;
  /** Null if the page must do without. `signal` aborts once the page is over. */
  load(request: ResourceRequest, signal: AbortSignal): Promise<Resource | null>;
}

export type Rendering =
  /** `fault` is the first thing that went wrong within the page: an uncaught error, or a limit. */
  | { type: "built"; html: string; fault: string | null }
  | { type: "navigated"; target: string }
  | { type: "failed"; detail: string }
  | { type: "no-browser"; detail: string }
  | { type: "aborted" };
