// What is written to a file, an artifact or the store.

/** @typedef {string | Uint8Array} Content Text is written as UTF-8. */
/** @typedef {Record<string, Content> | Map<string, Content>} Entries */

/**
 * @param {Content} content
 * @returns {Uint8Array}
 */
export function toBytes(content) {
  if (typeof content === "string") {
    return new TextEncoder().encode(content);
  }
  if (!(content instanceof Uint8Array)) {
    throw new TypeError(`content must be a string or a Uint8Array, not ${typeof content}`);
  }
  return content;
}

/**
 * The bindings run in a realm of their own, and their bytes would fail `instanceof Uint8Array`.
 * @param {Uint8Array} bytes
 */
export function fromHost(bytes) {
  return new Uint8Array(bytes);
}

/**
 * @param {Entries} entries
 * @returns {{ key: string, value: Uint8Array }[]}
 */
export function toEntries(entries) {
  const pairs = entries instanceof Map ? [...entries] : Object.entries(entries);
  return pairs.map(([key, value]) => ({ key, value: toBytes(value) }));
}
