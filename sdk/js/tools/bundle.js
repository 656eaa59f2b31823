// Joins a project's modules, the SDK and their packages into the one module that jco takes.
// Usage, in the project: node bundle.js SDK OUT

import { writeFile } from "node:fs/promises";
import { SourceMap } from "node:module";
import path from "node:path";
import process from "node:process";
import { rolldown } from "rolldown";

const [sdk = "", out = ""] = process.argv.slice(2).map((given) => path.resolve(given));

/**
 * For each line of the bundle, the author's file and line, by which a crash is reported.
 * @param {import("rolldown").OutputChunk} chunk
 * @returns {Record<number, string>}
 */
function origins({ code, map }) {
  const sourceMap = new SourceMap(JSON.parse(String(map)));
  /** @type {Record<number, string>} */
  const found = {};
  code.split("\n").forEach((text, line) => {
    const entry = sourceMap.findEntry(line, text.length);
    if ("originalSource" in entry && entry.generatedLine === line) {
      const file = path.relative(".", entry.originalSource).replaceAll(path.sep, "/");
      if (!/^\.tollgate\/|(^|\/)node_modules\//.test(file)) {
        found[line + 1] = `${file}:${entry.originalLine + 1}`;
      }
    }
  });
  return found;
}

try {
  const bundle = await rolldown({
    input: path.join(sdk, "src/exports.js"),
    platform: "browser",
    external: /^(tollgate:plugin|wasi:\w+)\//,
    resolve: {
      alias: {
        tollgate: path.join(sdk, "src/index.js"),
        "tollgate-project": path.resolve("src/plugin.js"),
      },
    },
    checks: { pluginTimings: false },
    // Left as a warning, a missing package would come back as an obscure failure of the engine.
    onLog(level, log, usual) {
      usual(log.code === "UNRESOLVED_IMPORT" ? "error" : level, log);
    },
  });
  const { output } = await bundle.generate({
    dir: ".",
    codeSplitting: false,
    sourcemap: "hidden",
  });
  const table = JSON.stringify(origins(output[0]));
  await writeFile(`${out}.origins.json`, table);
  await writeFile(out, `${output[0].code}\nglobalThis.tollgateOrigins = ${table};\n`);
} catch (error) {
  process.stderr.write(`${error instanceof Error ? error.message : error}\n`);
  process.exitCode = 1;
}
