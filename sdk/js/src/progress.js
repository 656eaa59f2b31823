// How far the call has come, for whoever waits on it.

import * as host from "tollgate:plugin/progress@1.0.0";

/**
 * Reports `done` of `total` units of work, as often as you like: the host thins them out.
 * @param {number} done
 * @param {number} [total]
 * @param {string} [message]
 */
export function report(done, total, message = "") {
  const whole = (/** @type {number} */ units) => BigInt(Math.round(units));
  host.report(whole(done), total === undefined ? undefined : whole(total), message);
}
