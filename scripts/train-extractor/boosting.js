// Trains the gradient-boosted trees of src/parse/html/content/model/forest.ts.
import { Forest } from "../../build/parse/html/content/model/forest.js";
import { LEAF_UNIT, LEAVES, QUESTIONS, TREE_BYTES } from "../../build/parse/html/content/model/forest-format.js";
import { LEVELS } from "../../build/parse/html/content/model/table.js";

/**
 * Fits trees to `labels`, which lie between 0 and 1, by logistic loss. `pages` has the rows of `table` for each
 * page to learn from. The same input gives the same trees.
 */
export function trainForest({ table, labels, weights }, pages, settings) {
  const random = seededRandom();
  const bytes = new Uint8Array(settings.trees * TREE_BYTES);
  const scores = new Float32Array(labels.length);
  const allColumns = Array.from({ length: table.columns }, (_, column) => column);

  /** Rows to learn from, with the first and second derivatives of their loss. */
  function drawSample() {
    const sample = { rows: [], gradients: [], curvatures: [] };
    // Whole pages are left out, so that the trees do not learn the quirks of single pages.
    for (const rows of pages.filter(() => random() < settings.pageShare)) {
      for (const row of rows) {
        const chance = 1 / (1 + Math.exp(-scores[row]));
        const error = (chance - labels[row]) * weights[row];
        // Most rows are soon predicted well. Few of those are drawn, and each then stands for the others.
        const drawn = Math.min(1, settings.rowShare + 2 * Math.abs(error));
        if (random() >= drawn) continue;
        sample.rows.push(row);
        sample.gradients.push(error / drawn);
        sample.curvatures.push((chance * (1 - chance) * weights[row]) / drawn);
      }
    }
    return sample;
  }

  for (let start = 0; start < bytes.length; start += TREE_BYTES) {
    const columns = allColumns.filter(() => random() < settings.columnShare);
    const tree = growTree(table, columns, drawSample(), settings);
    bytes.set(tree, start);
    const steps = new Forest(tree).score(table);
    for (let row = 0; row < scores.length; row++) scores[row] += steps[row];
  }
  return new Forest(bytes);
}

/** Chooses one question at a time: that which best splits all the leaves so far. */
function growTree(table, columns, sample, settings) {
  const tree = new Uint8Array(TREE_BYTES);
  const leaves = new Uint8Array(sample.rows.length);
  for (let depth = 0; depth < QUESTIONS; depth++) {
    const questions = columns.map((column) => bestQuestion(table, column, sample, leaves, 2 ** depth, settings));
    const { column, level } = questions.reduce((best, next) => (next.gain > best.gain ? next : best));
    tree.set([column, level], 2 * depth);
    const values = table.values.subarray(column * table.stride);
    for (let i = 0; i < leaves.length; i++) leaves[i] = 2 * leaves[i] + (values[sample.rows[i]] > level ? 1 : 0);
  }

  const gradients = new Float64Array(LEAVES);
  const curvatures = new Float64Array(LEAVES);
  for (let i = 0; i < leaves.length; i++) {
    gradients[leaves[i]] += sample.gradients[i];
    curvatures[leaves[i]] += sample.curvatures[i];
  }
  for (let leaf = 0; leaf < LEAVES; leaf++) {
    const step = (-settings.learningRate * gradients[leaf]) / (curvatures[leaf] + settings.shrinkage);
    tree[2 * QUESTIONS + leaf] = Math.max(-127, Math.min(127, Math.round(step / LEAF_UNIT)));
  }
  return tree;
}

/** The sums of gradients and of curvatures, for each leaf and each level of one column. */
const histogram = new Float64Array(LEAVES * LEVELS);

function bestQuestion(table, column, { rows, gradients, curvatures }, leaves, leafCount, { shrinkage }) {
  const values = table.values.subarray(column * table.stride);
  histogram.fill(0, 0, 2 * leafCount * LEVELS);
  for (let i = 0; i < rows.length; i++) {
    const at = 2 * (leaves[i] * LEVELS + values[rows[i]]);
    histogram[at] += gradients[i];
    histogram[at + 1] += curvatures[i];
  }

  const gains = new Float64Array(LEVELS);
  for (let start = 0; start < 2 * leafCount * LEVELS; start += 2 * LEVELS) {
    const end = start + 2 * LEVELS;
    for (let at = start + 2; at < end; at++) histogram[at] += histogram[at - 2];
    for (let level = 0; level < LEVELS; level++) {
      const gradient = histogram[start + 2 * level];
      const curvature = histogram[start + 2 * level + 1];
      gains[level] += gradient ** 2 / (curvature + shrinkage);
      gains[level] += (histogram[end - 2] - gradient) ** 2 / (histogram[end - 1] - curvature + shrinkage);
    }
  }
  const gain = Math.max(...gains);
  return { column, level: gains.indexOf(gain), gain };
}

/** Marsaglia's xorshift. */
function seededRandom() {
  let state = 2463534242;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}
