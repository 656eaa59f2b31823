// Runs jco, and shows a fault in the author's top-level code by the author's files and lines.
// Usage: node componentize.js MODULE WIT OUT

import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import process from "node:process";

const [module = "", wit = "", out = ""] = process.argv.slice(2);
const jco = path.join(import.meta.dirname, "node_modules/@bytecodealliance/jco/dist/jco.js");
const flags = ["--wit", wit, "--world-name", "plugin", "--out", out, "--disable", "fetch-event"];
const ran = spawnSync(process.execPath, [jco, "componentize", module, ...flags], {
  encoding: "utf8",
});

if (ran.status !== 0) {
  /** @type {Record<string, string>} */
  const origins = JSON.parse(readFileSync(`${module}.origins.json`, "utf8"));
  const fault = /top-level script\n\S+:\d+:\d+ ([^]*?)\n(?:Additionally|Stack:| {4}at )/;
  const thrown = fault.exec(ran.stderr)?.[1];
  const places = [...ran.stderr.matchAll(/\bplugin\.js:(\d+):\d+/g)].map(([, line = ""]) => line);
  const frames = [...new Set(places)].flatMap((line) => origins[line] ?? []);
  const shown = frames.map((frame) => `  at ${frame}\n`).join("");
  process.stderr.write(thrown ? `${thrown}\n${shown}` : `${ran.error ?? ran.stderr}\n`);
  process.exitCode = 1;
}
