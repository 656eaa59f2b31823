// Lines for the operator, kept with the call's journal entry. What `console` writes is kept too.

import { write } from "tollgate:plugin/log@1.0.0";

/** @param {string} message A detail for the plugin's author. */
export function debug(message) {
  write("debug", message);
}

/** @param {string} message Something that happened. */
export function info(message) {
  write("info", message);
}

/** @param {string} message Something that may be wrong. */
export function warn(message) {
  write("warn", message);
}

/** @param {string} message Something that is wrong. */
export function error(message) {
  write("error", message);
}
