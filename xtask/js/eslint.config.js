import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/.tollgate/", "**/target/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: { curly: "error", eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
];
