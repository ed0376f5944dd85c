/**
 * Stands in for the store's index of due times. An item's `dueAt` must hold still while in it, and must not be before
 * that of one already counted as due.
 */
export class DueQueue<Item extends { dueAt: number }> {
  /** A binary heap of those still to fall due. */
  readonly #items: Item[] = [];
  /** Earliest first. */
  readonly #due: Item[] = [];

  add(item: Item): void {
    let at = this.#items.length;
    for (let parent = (at - 1) >> 1; at > 0 && this.#dueAt(parent) > item.dueAt; parent = (at - 1) >> 1) {
      this.#items[at] = this.#items[parent] as Item;
      at = parent;
    }
    this.#items[at] = item;
  }

  /** Moves the queue on to `now`. The methods below see only what has fallen due by then. */
  countDue(now: number): number {
    while (this.#dueAt(0) <= now) this.#due.push(this.#takeFirst());
    return this.#due.length;
  }

  /** Removes the `count` earliest. */
  take(count: number): Item[] {
    return this.#due.splice(0, count);
  }

  /** The `count` earliest and the `count` latest, each once. */
  ends(count: number): Item[] {
    return this.#due.slice(0, count).concat(this.#due.slice(Math.max(count, this.#due.length - count)));
  }

  remove(items: readonly Item[]): void {
    for (const item of items) this.#due.splice(this.#due.indexOf(item), 1);
  }

  clear(): void {
    this.#items.length = 0;
    this.#due.length = 0;
  }

  #takeFirst(): Item {
    const first = this.#items[0] as Item;
    const last = this.#items.pop() as Item;
    if (this.#items.length === 0) return first;
    let at = 0;
    for (let child = this.#earlierChild(at); this.#dueAt(child) < last.dueAt; child = this.#earlierChild(at)) {
      this.#items[at] = this.#items[child] as Item;
      at = child;
    }
    this.#items[at] = last;
    return first;
  }

  #earlierChild(at: number): number {
    const left = 2 * at + 1;
    return this.#dueAt(left + 1) < this.#dueAt(left) ? left + 1 : left;
  }

  #dueAt(at: number): number {
    return this.#items[at]?.dueAt ?? Number.POSITIVE_INFINITY;
  }
}
