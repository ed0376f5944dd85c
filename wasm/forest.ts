// Applies the trees of src/parse/html/content/model/forest.ts to a table of features.
import { LEAVES, QUESTIONS, TREE_BYTES } from "../src/parse/html/content/model/forest-format";
import { reserve, startLayout } from "./memory";

/** Where the caller puts the trees and the table, and finds a 32-bit sum for each row. */
export let forestTrees: usize = 0;
export let forestTable: usize = 0;
export let forestSums: usize = 0;

export function startForest(treeBytes: usize, tableBytes: usize, stride: usize): void {
  startLayout();
  forestTrees = reserve(treeBytes);
  forestTable = reserve(tableBytes);
  forestSums = reserve(4 * stride);
  memory.fill(forestSums, 0, 4 * stride);
}

/** The table is stored column after column, each of `stride` bytes. */
export function sumForest(treeBytes: usize, stride: usize): void {
  for (let tree = forestTrees; tree < forestTrees + treeBytes; tree += TREE_BYTES) {
    if (ASC_FEATURE_SIMD) for (let row: usize = 0; row < stride; row += 16) addTo16Rows(tree, row, stride);
    else for (let row: usize = 0; row < stride; row++) addToRow(tree, row, stride);
  }
}

function addToRow(tree: usize, row: usize, stride: usize): void {
  const leaves = tree + 2 * QUESTIONS;
  let leaf: usize = 0;
  for (let question = tree; question < leaves; question += 2) {
    leaf = 2 * leaf + usize(load<u8>(featureOf(question, row, stride)) > load<u8>(question + 1));
  }
  const sum = forestSums + 4 * row;
  store<i32>(sum, load<i32>(sum) + load<i8>(leaves + leaf));
}

/** Rows past the last are summed too, into the margin. */
function addTo16Rows(tree: usize, row: usize, stride: usize): void {
  const leaves = tree + 2 * QUESTIONS;
  let leaf = i8x16.splat(0);
  for (let question = tree; question < leaves; question += 2) {
    // A true comparison is -1.
    const isAbove = i8x16.gt_s(v128.load(featureOf(question, row, stride)), v128.load8_splat(question + 1));
    leaf = i8x16.sub(i8x16.add(leaf, leaf), isAbove);
  }
  // A swizzle looks up among 16 values, and gives 0 for an index that is out of their range.
  let values = i8x16.splat(0);
  for (let first = 0; first < LEAVES; first += 16) {
    values = v128.or(values, i8x16.swizzle(v128.load(leaves + first), i8x16.sub(leaf, i8x16.splat(i8(first)))));
  }
  addTo8Sums(forestSums + 4 * row, i16x8.extend_low_i8x16_s(values));
  addTo8Sums(forestSums + 4 * (row + 8), i16x8.extend_high_i8x16_s(values));
}

function addTo8Sums(sums: usize, values: v128): void {
  v128.store(sums, i32x4.add(v128.load(sums), i32x4.extend_low_i16x8_s(values)));
  v128.store(sums + 16, i32x4.add(v128.load(sums + 16), i32x4.extend_high_i16x8_s(values)));
}

function featureOf(question: usize, row: usize, stride: usize): usize {
  return forestTable + usize(load<u8>(question)) * stride + row;
}
