// The plugin's private, ordered key-value store. A call sees a snapshot and its own writes, which
// are kept only if the call succeeds.

import * as host from "tollgate:plugin/store@1.0.0";

import { fromHost, toBytes, toEntries } from "./content.js";
import { ask } from "./error.js";

/** @import { Content, Entries } from "./content.js" */

// Pages double, so that taking a few entries is cheap and so is taking them all.
const FIRST_PAGE = 16;
const LARGEST_PAGE = 4096;

/** A key and its value. */
class Entry {
  /** @param {host.Entry} entry */
  constructor({ key, value }) {
    this.key = key;
    this.value = fromHost(value);
  }

  /** @returns {string} The value, read as UTF-8. */
  text() {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(this.value);
  }

  /** @returns {any} The value, read as JSON. */
  json() {
    return JSON.parse(this.text());
  }
}

/** One of the store's two spaces. Reading needs the `observe` class. */
class Space {
  #space;

  /** @param {host.Space} space */
  constructor(space) {
    this.#space = space;
  }

  /** @param {string} key @returns {Entry | undefined} */
  get(key) {
    return this.getMany([key])[0];
  }

  /** @param {string} key @returns {boolean} */
  has(key) {
    return this.get(key) !== undefined;
  }

  /**
   * The entry of each key, in one trip to the host.
   * @param {string[]} keys
   * @returns {(Entry | undefined)[]}
   */
  getMany(keys) {
    const values = ask(() => host.get(this.#space, keys));
    return keys.map((key, position) => {
      const value = values[position];
      return value && new Entry({ key, value });
    });
  }

  /**
   * The entries with a prefix, or those from `start` up to but without `end`, in key order.
   * @param {({ prefix: string } | { start?: string, end?: string }) & { reverse?: boolean }} [range]
   * @returns {Generator<Entry, void>}
   */
  *scan(range = {}) {
    if ("prefix" in range && ("start" in range || "end" in range)) {
      throw new TypeError("a scan takes a prefix, or a start and an end, and not both");
    }
    const { start = "", end } = "prefix" in range ? withPrefix(range.prefix) : range;
    const remaining = { start, end, reverse: range.reverse ?? false, limit: FIRST_PAGE };
    for (;;) {
      const { entries, more } = ask(() => host.scan(this.#space, remaining));
      yield* entries.map((entry) => new Entry(entry));
      const last = entries.at(-1);
      if (!more || !last) {
        return;
      }
      Object.assign(remaining, range.reverse ? { end: last.key } : { start: `${last.key}\0` });
      remaining.limit = Math.min(2 * remaining.limit, LARGEST_PAGE);
    }
  }
}

/** The space that the `record` class may change. */
class Working extends Space {
  /** @param {string} key @param {Content} value */
  set(key, value) {
    this.update([[key, toBytes(value)]]);
  }

  /** @param {string} key @param {unknown} value */
  setJson(key, value) {
    this.set(key, JSON.stringify(value));
  }

  /** @param {string} key */
  delete(key) {
    this.update([[key, null]]);
  }

  /**
   * Sets keys, and removes those whose value is `null`, in one trip to the host.
   * @param {Iterable<[string, Content | null]>} changes
   */
  update(changes) {
    const batch = Array.from(changes, ([key, value]) => ({
      key,
      value: value === null ? undefined : toBytes(value),
    }));
    ask(() => host.write(batch));
  }
}

/** The space that only grows, and only under an approved plan. */
class Sealed extends Space {
  /**
   * Adds entries for good. Needs `commit` and a `Step.append` of the same entries.
   * @param {Entries} entries
   */
  append(entries) {
    ask(() => host.append(toEntries(entries)));
  }
}

export const working = new Working("working");
export const sealed = new Sealed("sealed");

/**
 * Keys sort by code point, so the end is the prefix with its last one raised.
 * @param {string} prefix
 * @returns {{ start: string, end?: string }}
 */
function withPrefix(prefix) {
  const characters = [...prefix.replace(/\u{10FFFF}+$/u, "")];
  const last = characters.pop()?.codePointAt(0);
  if (last === undefined) {
    return { start: prefix };
  }
  const following = String.fromCodePoint(last === 0xd7ff ? 0xe000 : last + 1);
  return { start: prefix, end: characters.join("") + following };
}
