// The plugin and its tools.

import * as z from "zod";

import { Action, checkOptions } from "./action.js";
import { ToolError } from "./error.js";
import { jsonSchema } from "./schema.js";

/**
 * @typedef {object} ToolOptions
 * @property {string} name
 * @property {string} description What it is for.
 * @property {string} [selector] Renames the `action` argument that MCP clients see.
 */

/**
 * @typedef {object} PluginOptions
 * @property {string} version
 * @property {("store" | "files" | "artifacts")[]} [uses] The capabilities that it asks for.
 * @property {z.ZodType} [settings] A `z.object` of what the operator may set.
 */

const TOOL_OPTIONS = z.strictObject({
  name: z.string(),
  description: z.string(),
  selector: z.string().optional(),
});

/** A published name with one or more actions. */
export class Tool {
  /** @type {Action[]} */
  actions = [];

  /** @param {ToolOptions} options */
  constructor(options) {
    checkOptions(options.name, TOOL_OPTIONS, options);
    this.name = options.name;
    this.description = options.description;
    this.selector = options.selector;
  }

  /**
   * Adds an action.
   * @template {z.ZodType} Input
   * @template {z.ZodType} Output
   * @param {string} name
   * @param {import("./action.js").Definition<Input, Output>} definition
   */
  action(name, definition) {
    this.actions.push(new Action(name, definition));
  }

  /** The tool as the manifest lists it. */
  listing() {
    return {
      name: this.name,
      description: this.description,
      selector: this.selector,
      default_action: this.actions.find((action) => action.isDefault)?.name,
      actions: this.actions.map((action) => action.listing()),
    };
  }
}

/** A plugin, which is also the tool of its own name. It is src/plugin.js's default export. */
export class Plugin extends Tool {
  /** @type {Tool[]} */
  #tools = [this];
  #uses;
  #settings;

  /** @param {ToolOptions & PluginOptions} options */
  constructor({ version, uses, settings, ...tool }) {
    super(tool);
    this.version = version;
    this.#uses = uses;
    this.#settings = settings;
  }

  /** Adds another tool. @param {ToolOptions} options */
  tool(options) {
    const tool = new Tool(options);
    this.#tools.push(tool);
    return tool;
  }

  /** What the bundle says of the plugin. */
  manifest() {
    const listed = this.#tools.filter((tool) => tool !== this || tool.actions.length > 0);
    return {
      manifest_version: 1,
      name: this.name,
      version: this.version,
      description: this.description,
      capabilities: this.#uses,
      settings: this.#settings && jsonSchema(this.#settings, "input"),
      tools: listed.map((tool) => tool.listing()),
    };
  }

  /** The action that the host asks for. @param {{ tool: string, action: string }} request */
  find({ tool, action }) {
    const actions = this.#tools.flatMap((known) => (known.name === tool ? known.actions : []));
    const found = actions.find((known) => known.name === action);
    if (!found) {
      const message = `the manifest lists ${tool}.${action}, but the code lacks it`;
      throw new ToolError("no_such_action", message);
    }
    return found;
  }
}
