// What an action would change. Once approved, its steps are all that the action can change.

import { toBytes, toEntries } from "./content.js";

/** @import * as tools from "tollgate:plugin/tools@1.0.0" */
/** @import { Content, Entries } from "./content.js" */
/** @typedef {string | { $any: true } | { $prefix: string }} Target */

/**
 * The plan function runs again just before the apply. Content must come out the same both times, so
 * take the time and randomness from `context`.
 * @typedef {object} Plan
 * @property {string} summary The plugin's words for the approver.
 * @property {Step[]} [steps] With none, it needs no approval.
 * @property {Content[]} [reliesOn] If any of these differs at the apply, the plan is stale.
 */

/** A step's path, where it can't be known beforehand. The approver sees the wildcard. */
export const Pattern = {
  /** @returns {Target} Any path that the grant allows. */
  any: () => ({ $any: true }),
  /** @param {string} prefix @returns {Target} Any path that starts with `prefix`. */
  startingWith: (prefix) => ({ $prefix: prefix }),
};

/** One capability operation, with its parameters and content bound. */
export class Step {
  #step;

  /** @param {tools.Step} step */
  constructor(step) {
    this.#step = step;
  }

  /** One call of `files.write`. @param {Target} path @param {Content} content */
  static writeFile(path, content) {
    return once("files.write", { path }, { "": content });
  }

  /** One call of `files.rename`. @param {Target} from @param {Target} to */
  static renameFile(from, to) {
    return once("files.rename", { from, to }, {});
  }

  /** One call of `files.remove`. @param {Target} path */
  static removeFile(path) {
    return once("files.remove", { path }, {});
  }

  /** One call of `store.sealed.append` with exactly these entries. @param {Entries} entries */
  static append(entries) {
    return once("store.append", {}, entries);
  }

  /** Leaves the content open, where it can't be known beforehand. */
  withAnyContent() {
    return new Step({ ...this.#step, content: undefined });
  }

  /** Allows the operation up to `count` times. @param {number} count */
  atMost(count) {
    return new Step({ ...this.#step, maxCount: count });
  }

  /** @returns {tools.Step} The step as the contract has it. */
  forHost() {
    return this.#step;
  }
}

/**
 * The plan as the contract has it.
 * @param {Plan} plan
 * @returns {Promise<tools.Proposal>}
 */
export async function proposal({ summary, steps = [], reliesOn = [], ...unknown }) {
  if (typeof summary !== "string" || Object.keys(unknown).length > 0) {
    throw new TypeError("a plan has a `summary`, and may have `steps` and `reliesOn`");
  }
  const digests = [];
  for (const fact of reliesOn) {
    const digest = await crypto.subtle.digest("SHA-256", toBytes(fact).slice());
    digests.push(new Uint8Array(digest).join());
  }
  return { summary, fingerprint: digests.join(), steps: steps.map((step) => step.forHost()) };
}

/**
 * @param {string} operation
 * @param {Record<string, Target>} parameters
 * @param {Entries} content
 */
function once(operation, parameters, content) {
  const bound = { parameters: JSON.stringify(parameters), content: toEntries(content) };
  return new Step({ operation, ...bound, maxCount: 1 });
}
