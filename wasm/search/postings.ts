// One key's postings and positions in the segment that is being built.

import { COUNT_BITS, DISTANCE_SHIFT, IS_PROMINENT } from "../../src/search/policy/index/posting-format";
import { allocate, Bytes } from "./memory";

/** Its two lists follow it. */
@unmanaged
export class Postings {
  // In the present document.
  lastPosition: u64;
  count: u32;
  inTitle: u32;
  inHeadings: u32;
  // Of the last document that had the key.
  lastDocument: u16;
  lastLanguage: u16;

  static create(): Postings {
    return changetype<Postings>(allocate(offsetof<Postings>() + 2 * offsetof<Bytes>()));
  }

  @inline
  get positions(): Bytes {
    return changetype<Bytes>(changetype<usize>(this) + offsetof<Postings>());
  }

  @inline
  get documents(): Bytes {
    return changetype<Bytes>(changetype<usize>(this) + offsetof<Postings>() + offsetof<Bytes>());
  }

  @inline
  addPosition(position: u64): void {
    this.positions.pushVarint(position - this.lastPosition);
    this.lastPosition = position;
    this.count++;
  }

  endDocument(document: u16): void {
    const flags = min(this.count - 1, COUNT_BITS) | (this.inTitle + this.inHeadings > 0 ? IS_PROMINENT : 0);
    this.documents.pushVarint((u32(document - this.lastDocument) << DISTANCE_SHIFT) | flags);
    if (this.count > u32(COUNT_BITS)) this.documents.pushVarint(this.count);
    if (flags & IS_PROMINENT) {
      this.documents.pushVarint(this.inTitle);
      this.documents.pushVarint(this.inHeadings);
    }
    this.lastDocument = document;
    this.lastPosition = this.count = this.inTitle = this.inHeadings = 0;
  }

  clear(): void {
    this.positions.length = this.documents.length = 0;
    this.lastDocument = this.lastLanguage = 0;
  }
}
