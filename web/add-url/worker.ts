// Sends the share that it has searched as it goes, and then the solution.
import { type Puzzle, solve } from "./solve.ts";

addEventListener("message", ({ data }: MessageEvent<Puzzle>) =>
  postMessage(solve(data, (share) => postMessage(share))),
);
