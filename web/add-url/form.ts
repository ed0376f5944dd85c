// Gets a challenge, and solves it while the visitor types. The form itself is an ordinary post.
import type { Puzzle, Solution } from "./solve.ts";

interface Offer {
  challenge: { parameters: Puzzle };
  picture: string | null;
  expiresInMs: number;
}

/** Time for a post to arrive. */
const SPARE_MS = 20_000;

const find = <Found extends HTMLElement>(selector: string) => document.querySelector(selector) as Found;
const form = find<HTMLFormElement>("form");
const words = find<HTMLInputElement>("#words");
const proof = find<HTMLInputElement>("#proof");
const image = find<HTMLImageElement>("#picture img");
const progress = find<HTMLProgressElement>("#work progress");
const otherWay = find<HTMLButtonElement>("#other-way button");

let state: "working" | "ready" | "failed" | "sent" = "working";
let staleAt = 0;
let sentAt = 0;
let attempt = new AbortController();
/** The button that was pressed before the proof was ready. */
let pressed: HTMLElement | null = null;

function enter(next: typeof state, message: string): void {
  state = next;
  find("#work").hidden = false;
  find("#work").dataset.state = next;
  find("#work [role=status]").textContent = message;
}

async function prepare(kept?: Offer): Promise<void> {
  attempt.abort();
  attempt = new AbortController();
  const { signal } = attempt;
  proof.value = "";
  progress.value = 0;
  enter("working", "Your browser is doing a short check…");
  try {
    const offer = kept ?? (await fetchOffer(signal));
    staleAt = Date.now() + offer.expiresInMs - SPARE_MS;
    if (!kept) words.value = "";
    showPicture(offer.picture);
    const solution = await solveInWorker(offer.challenge.parameters, signal);
    proof.value = JSON.stringify({ challenge: offer.challenge, solution });
    progress.value = 1;
    enter("ready", "Your browser's check is done.");
  } catch {
    if (signal.aborted) return;
    enter("failed", "The check could not be done. Press Submit to try again.");
  }
  const submitter = pressed;
  pressed = null;
  if (submitter && state === "ready") form.requestSubmit(submitter);
}

async function fetchOffer(signal: AbortSignal): Promise<Offer> {
  const response = await fetch("add-url/challenge", { signal });
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return response.json();
}

function showPicture(address: string | null): void {
  for (const part of form.querySelectorAll("fieldset")) part.hidden = part.disabled = address === null;
  if (address !== null) image.src = address;
}

function solveInWorker(puzzle: Puzzle, signal: AbortSignal): Promise<Solution> {
  const worker = new Worker("assets/add-url-worker.js");
  return new Promise<Solution>((resolve, reject) => {
    signal.addEventListener("abort", reject);
    worker.addEventListener("error", reject);
    worker.addEventListener("message", ({ data }: MessageEvent<number | Solution>) => {
      if (typeof data === "number") progress.value = data;
      else resolve(data);
    });
    worker.postMessage(puzzle);
  }).finally(() => worker.terminate());
}

form.addEventListener("submit", (event) => {
  if (state === "ready" && Date.now() < staleAt) {
    sentAt = Date.now();
    return enter("sent", "Sending…");
  }
  event.preventDefault();
  // A second click would be a replay, and its refusal would take the place of the status link.
  if (state === "sent" && Date.now() < sentAt + SPARE_MS) return;
  pressed = event.submitter ?? find("button.primary");
  if (state === "working") enter("working", "The form will be sent when the check is done…");
  else prepare();
});

// That button needs no words, but it does need an address.
otherWay.formNoValidate = true;
otherWay.addEventListener("click", (event) => {
  if (!find<HTMLInputElement>("#url").reportValidity()) event.preventDefault();
});

find("#renew").addEventListener("click", () => {
  pressed = null;
  prepare();
  words.focus();
});

// The Back button may bring this page back with its proof spent.
addEventListener("pageshow", ({ persisted }) => persisted && prepare());

prepare(form.dataset.offer ? JSON.parse(form.dataset.offer) : undefined);
