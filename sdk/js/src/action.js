// One typed function, as the manifest describes it and as the host calls it.

import * as z from "zod";

import { ToolError } from "./error.js";
import { proposal } from "./plan.js";
import { jsonSchema } from "./schema.js";

/** @import { Plan } from "./plan.js" */

/**
 * @typedef {"observe" | "record" | "capture" | "act" | "write" | "commit" | "lifecycle" | "setting"
 *   | "forward" | "shell" | "root"} Effect
 */

/**
 * @template {z.ZodType} Input
 * @template {z.ZodType} Output
 * @typedef {object} Definition
 * @property {string} description What callers read to choose it.
 * @property {Effect[]} [effects] With none it gets clocks, randomness and a log.
 * @property {Input} [input] A `z.object` of its arguments.
 * @property {Output} [output] A `z.object` of its result. Without it, any object will do.
 * @property {(input: z.output<Input>) => z.input<Output> | Promise<z.input<Output>>} run
 * @property {(input: z.output<Input>) => Plan | Promise<Plan>} [plan] What `run` would change.
 * @property {number} [timeoutSeconds] A deadline longer than the host's default.
 * @property {string[]} [aliases] Other addresses, which parse and are never listed.
 * @property {boolean} [default] Whether the tool's name alone calls it.
 */

const isFunction = (/** @type {unknown} */ value) => typeof value === "function";
const aFunction = z.custom(isFunction, "expected a function");
const aSchema = z.instanceof(z.ZodType, { error: "expected a zod schema, such as z.object({…})" });
const DEFINITION = z.strictObject({
  description: z.string().min(1),
  effects: z.array(z.string()).optional(),
  input: aSchema.optional(),
  output: aSchema.optional(),
  run: aFunction,
  plan: aFunction.optional(),
  timeoutSeconds: z.int().optional(),
  aliases: z.array(z.string()).optional(),
  default: z.boolean().optional(),
});

/**
 * Refuses a misspelt or missing option, which nothing else would notice in JavaScript.
 * @param {string} what
 * @param {z.ZodType} schema
 * @param {unknown} options
 */
export function checkOptions(what, schema, options) {
  const { error } = schema.safeParse(options);
  if (error) {
    throw new TypeError(`${what}: ${z.prettifyError(error)}`);
  }
}

/** A function that a tool publishes. */
export class Action {
  #definition;
  #input;
  #output;

  /**
   * @param {string} name
   * @param {Definition<any, any>} definition
   */
  constructor(name, definition) {
    checkOptions(`the action ${name}`, DEFINITION, definition);
    this.name = name;
    this.isDefault = definition.default ?? false;
    this.#definition = definition;
    this.#input = /** @type {z.ZodType} */ (definition.input ?? z.object({}));
    this.#output = /** @type {z.ZodType} */ (definition.output ?? z.looseObject({}));
  }

  /** The action as the manifest lists it. */
  listing() {
    const { description, effects, plan, timeoutSeconds, aliases } = this.#definition;
    return {
      name: this.name,
      description,
      effects,
      plans: plan !== undefined,
      timeout_seconds: timeoutSeconds,
      aliases,
      input: jsonSchema(this.#input, "input"),
      output: jsonSchema(this.#output, "output"),
    };
  }

  /** Performs the action. @param {string} json @returns {Promise<string>} */
  async call(json) {
    const result = await this.#definition.run(await this.#parse(json));
    const { data, error } = await this.#output.safeParseAsync(result ?? {});
    if (error) {
      throw new TypeError(
        `the result of ${this.name} is not its output: ${z.prettifyError(error)}`,
      );
    }
    return JSON.stringify(data);
  }

  /** Says what the action would change. @param {string} json */
  async propose(json) {
    if (!this.#definition.plan) {
      throw new ToolError("no_plan", `${this.name} has no plan function`);
    }
    return proposal(await this.#definition.plan(await this.#parse(json)));
  }

  /** @param {string} json */
  async #parse(json) {
    const { data, error } = await this.#input.safeParseAsync(JSON.parse(json));
    const issue = error?.issues[0];
    if (issue) {
      throw ToolError.badArgument(issue.path.join(".") || "arguments", issue.message);
    }
    return data;
  }
}
