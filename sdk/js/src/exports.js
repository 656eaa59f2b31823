// The component's exports, which lead to the plugin that the author's src/plugin.js makes.

import plugin from "tollgate-project";

import { ToolError } from "./error.js";
import { Plugin } from "./plugin.js";

/** @import { Request } from "tollgate:plugin/tools@1.0.0" */

const MOST_FRAMES = 32;

if (!(plugin instanceof Plugin)) {
  throw new TypeError("src/plugin.js must end with `export default plugin`, a `Plugin`");
}

export const tools = {
  describe: () => guarded(async () => JSON.stringify(plugin.manifest())),
  /** @param {Request} request */
  plan: (request) => guarded(() => plugin.find(request).propose(request.arguments)),
  /** @param {Request} request */
  call: (request) => guarded(() => plugin.find(request).call(request.arguments)),
};

/**
 * A `ToolError` goes to the caller. Anything else is a crash, and its stack is shown.
 * @template Value
 * @param {() => Promise<Value>} work
 * @returns {Promise<Value>}
 */
async function guarded(work) {
  try {
    return await work();
  } catch (thrown) {
    const error = thrown instanceof ToolError ? thrown : new ToolError("trap", report(thrown));
    throw Object.assign(error, { payload: error.forHost() });
  }
}

/**
 * What was thrown, and the frames of its stack that are the author's.
 * @param {unknown} thrown
 */
function report(thrown) {
  /** @type {Record<string, string>} */
  const origins = Reflect.get(globalThis, "tollgateOrigins");
  const stack = String(Object(thrown).stack);
  const frames = [...stack.matchAll(/^(.*?)@.*:(\d+):\d+$/gm)].flatMap(([, name, line = ""]) =>
    line in origins ? [`  at ${name || "(anonymous)"} (${origins[line]})`] : [],
  );
  return [String(thrown), ...frames.slice(0, MOST_FRAMES)].join("\n");
}
