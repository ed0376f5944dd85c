import type { AnyNode } from "acorn";
import { isFunction, millisecondsIn, parseScript, returns, truthOf } from "./script-syntax.ts";
import { add, pathOf, type Value, Values } from "./script-values.ts";
import { TooComplexError, type Work } from "./work.ts";

const LOCATION = /^(document\.)?location(\.href)?$/;
const GO = /^((document\.)?location\.(replace|assign)|navigate)$/;
const ON_LOAD = /^(load|DOMContentLoaded|readystatechange|pageshow)$/;
const LONGEST_CONDITION = 2000;
const DEEPEST_CALL = 8;

/** A place that a script sends the visitor to, unasked. */
export interface Jump {
  /** As the script has it, with gaps for what cannot be told. */
  target: string;
  /** The source of the tests that it depends on, and of the variables in those. */
  condition: string;
  seconds: number;
  isDisguised: boolean;
}

type Circumstances = Omit<Jump, "target"> & { depth: number };

/** Follows the code that runs by itself when a page loads. It runs none of it, and leaves out what waits for a click. */
export class ScriptReader {
  readonly jumps: Jump[] = [];
  /** What the scripts hand to `document.write`. */
  readonly written: (Omit<Jump, "target"> & { html: string })[] = [];
  readonly #values: Values;
  readonly #functions = new Map<string, AnyNode>();
  readonly #definitions = new Map<string, string>();
  readonly #sources = new WeakMap<AnyNode, string>();
  readonly #running = new Set<AnyNode>();
  readonly #work: Work;
  #source = "";

  constructor(work: Work) {
    this.#work = work;
    this.#values = new Values(work);
  }

  read(source: string, at: Circumstances = { condition: "", seconds: 0, isDisguised: false, depth: 0 }): void {
    this.#work.spend(2000 + 2 * source.length);
    const outer = this.#source;
    this.#source = source;
    try {
      if (at.depth < DEEPEST_CALL) this.#walk(parseScript(source), { ...at, depth: at.depth + 1 });
    } catch (error) {
      throw error instanceof RangeError ? new TooComplexError("a script nests too deep") : error;
    }
    this.#source = outer;
  }

  #walk(node: AnyNode | null | undefined, at: Circumstances): void {
    if (!node || isFunction(node) || node.type.startsWith("Class")) return;
    this.#work.spend(4);
    if (node.type === "Program" || node.type === "BlockStatement") this.#walkBlock(node.body, at);
    else if (node.type === "IfStatement" || node.type === "ConditionalExpression") {
      this.#walk(node.test, at);
      const truth = truthOf(node.test);
      if (truth !== undefined) this.#walk(truth ? node.consequent : node.alternate, at);
      else for (const branch of [node.consequent, node.alternate]) this.#walk(branch, this.#given(node.test, at));
    } else if (node.type === "LogicalExpression") {
      this.#walk(node.left, at);
      this.#walk(node.right, this.#given(node.left, at));
    } else if (node.type === "SwitchStatement") {
      for (const branch of node.cases) this.#walk(branch, this.#given(node.discriminant, at));
    } else if (node.type === "VariableDeclarator") this.#declare(node.id, node.init, at);
    else if (node.type === "AssignmentExpression") this.#assign(node.left, node.right, node.operator === "+=", at);
    else if (node.type === "CallExpression" || node.type === "NewExpression")
      this.#call(node.callee, node.arguments, at);
    else for (const child of Object.values(node).flat()) if (typeof child?.type === "string") this.#walk(child, at);
  }

  #walkBlock(statements: AnyNode[], at: Circumstances): void {
    for (const each of statements) if (each.type === "FunctionDeclaration" && each.id) this.#define(each.id.name, each);
    let now = at;
    for (const statement of statements) {
      this.#walk(statement, now);
      if (statement.type === "IfStatement" && returns(statement.consequent)) now = this.#given(statement.test, now);
    }
  }

  #declare(name: AnyNode, value: AnyNode | null | undefined, at: Circumstances): void {
    // From here on it is the script's own variable, even if it is called `location`.
    if (name.type === "Identifier") this.#values.variables.set(name.name, this.#values.variables.get(name.name));
    this.#assign(name, value, false, at);
  }

  #assign(left: AnyNode, right: AnyNode | null | undefined, appends: boolean, at: Circumstances): void {
    if (!right) return;
    this.#walk(right, at);
    const { decoded, variables } = this.#values;
    const value = this.#values.of(right);
    if (left.type === "Identifier" && (variables.has(left.name) || !/^(location|onload)$/.test(left.name))) {
      variables.set(left.name, appends ? add(variables.get(left.name), value) : value);
      this.#define(left.name, right, at.condition);
      return;
    }
    const path = pathOf(this.#values.of(left));
    if (LOCATION.test(path) && !appends) this.#jump(value, at, decoded);
    else if (/(^|\.)onload$/.test(path)) this.#run(right, [], at);
  }

  #call(callee: AnyNode, inputs: AnyNode[], at: Circumstances): void {
    for (const part of [callee, ...inputs]) this.#walk(part, at);
    const values = this.#values;
    const { decoded } = values;
    const path = pathOf(values.of(callee));
    const method = callee.type === "MemberExpression" ? values.keyOf(callee) : path;
    const [first, second] = inputs;
    const text = () => (typeof values.of(first) === "string" ? (values.of(first) as string) : "");

    if (GO.test(path) || (path === "open" && ["_self", "_top"].some((name) => name === values.of(second))))
      this.#jump(text(), at, decoded);
    else if (path === "eval" || path === "Function") this.read(text(), { ...at, isDisguised: true });
    else if (/^document\.write(ln)?$/.test(path)) this.written.push({ ...at, html: text() });
    else if (path === "setTimeout" || path === "setInterval") {
      const later = { ...at, seconds: at.seconds + (millisecondsIn(second, values) / 1000 || 0) };
      if (text()) this.read(text(), later);
      else this.#run(first, [], later);
    } else if (method === "addEventListener" || method === "on") {
      if (ON_LOAD.test(text())) this.#run(second, [], at);
    } else if (method === "ready" || path === "$" || path === "jQuery") this.#run(first, [], at);
    else if (callee.type === "MemberExpression" && method === "call") this.#run(callee.object, inputs.slice(1), at);
    else this.#run(callee, inputs, at);
  }

  #run(node: AnyNode | undefined, inputs: AnyNode[], at: Circumstances): void {
    const code = node?.type === "Identifier" ? this.#functions.get(node.name) : node;
    if (!code || !isFunction(code) || this.#running.has(code) || at.depth >= DEEPEST_CALL) return;
    const given = inputs.map((input) => this.#values.of(input));
    for (const [place, parameter] of code.params.entries()) {
      if (parameter.type === "Identifier") this.#values.variables.set(parameter.name, given[place]);
    }
    const outer = this.#source;
    this.#source = this.#sources.get(code) ?? outer;
    this.#running.add(code);
    this.#walk(code.body, { ...at, depth: at.depth + 1 });
    this.#running.delete(code);
    // Its variables are not kept apart, but one that shadowed the browser's must end with it.
    this.#values.variables.delete("location");
    this.#source = outer;
  }

  #define(name: string, node: AnyNode, condition = ""): void {
    this.#definitions.set(name, `${this.#explain(node)} ${condition}`.slice(0, LONGEST_CONDITION));
    if (!isFunction(node)) return;
    this.#functions.set(name, node);
    this.#sources.set(node, this.#source);
  }

  #given(test: AnyNode, at: Circumstances): Circumstances {
    if (truthOf(test) !== undefined) return at;
    return { ...at, condition: `${this.#explain(test)} ${at.condition}`.slice(0, LONGEST_CONDITION).trim() };
  }

  /** A node's source, followed by what its variables stand for. */
  #explain({ start, end }: AnyNode): string {
    const source = this.#source.slice(start, Math.min(end, start + LONGEST_CONDITION / 4));
    this.#work.spend(20 + (source.length >> 2));
    const names = new Set(source.match(/(?<![\w$.])[a-z_$][\w$]*/gi));
    return [source, ...[...names].flatMap((name) => this.#definitions.get(name) ?? []).slice(0, 5)].join(" … ");
  }

  #jump(target: Value, at: Circumstances, decodedBefore: number): void {
    const isDisguised = at.isDisguised || this.#values.decoded > decodedBefore;
    if (typeof target === "string") this.jumps.push({ ...at, target, isDisguised });
  }
}
