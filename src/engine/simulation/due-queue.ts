/** A binary heap that stands in for the store's index of due times. An item's `dueAt` must hold still while in it. */
export class DueQueue<Item extends { dueAt: number }> {
  readonly #items: Item[] = [];

  add(item: Item): void {
    let at = this.#items.length;
    for (let parent = (at - 1) >> 1; at > 0 && this.#dueAt(parent) > item.dueAt; parent = (at - 1) >> 1) {
      this.#items[at] = this.#items[parent] as Item;
      at = parent;
    }
    this.#items[at] = item;
  }

  /** Removes the `count` earliest. */
  take(count: number): Item[] {
    return Array.from({ length: Math.min(count, this.#items.length) }, () => this.#takeFirst());
  }

  /** Stops counting at `limit`. */
  countDue(now: number, limit = Number.POSITIVE_INFINITY): number {
    const countFrom = (at: number, most: number): number => {
      if (most < 1 || this.#dueAt(at) > now) return 0;
      const counted = 1 + countFrom(2 * at + 1, most - 1);
      return counted + countFrom(2 * at + 2, most - counted);
    };
    return countFrom(0, limit);
  }

  clear(): void {
    this.#items.length = 0;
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
