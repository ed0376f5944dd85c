// The loops that run over every byte of a page, in AssemblyScript. src/parse/html/wasm.ts loads them.
export * from "./forest";
export * from "./html/parser";
export { startText, wordHashes } from "./text/input";
export * from "./text/simhash";
export * from "./text/words";
