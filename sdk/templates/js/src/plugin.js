import { files, Plugin, Step, ToolError } from "tollgate";
import * as z from "zod";

const plugin = new Plugin({
  name: "plugin-name",
  version: "0.1.0",
  description: "Greet people, or write them a card.",
  uses: ["files"],
});

plugin.action("greet", {
  description: "Greet someone by name.",
  input: z.object({ name: z.string().describe("Whom to greet.") }),
  output: z.object({ greeting: z.string() }),
  run: ({ name }) => ({ greeting: greeting(name) }),
});

plugin.action("save", {
  description: "Write a greeting to a file.",
  effects: ["write"],
  input: z.object({
    name: z.string().describe("Whom to greet."),
    path: files.path.describe("The file to write."),
  }),
  output: z.object({ path: files.path }),
  // Once this plan is approved, `run` can write this text to this file, and do nothing else.
  plan: ({ name, path }) => ({
    summary: `Write a card for ${name}`,
    steps: [Step.writeFile(path, `${greeting(name)}\n`)],
  }),
  run({ name, path }) {
    files.write(path, `${greeting(name)}\n`);
    return { path };
  },
});

/** @param {string} name */
function greeting(name) {
  if (!name.trim()) {
    throw ToolError.badArgument("name", "it is blank");
  }
  return `Hello, ${name.trim()}!`;
}

export default plugin;
