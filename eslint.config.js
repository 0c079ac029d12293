import js from "@eslint/js";
import globals from "globals";

export default [
  // The card's own files are older than these rules.
  {
    ignores: [
      "**/*",
      "!**/*/",
      ".*/",
      "build/",
      "node_modules/",
      "!eslint.config.js",
      "!**/www/page/*.js",
      "!tests/**/*.js",
    ],
  },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "max-len": ["error", { code: 120 }],
      "no-unused-vars": ["error", { argsIgnorePattern: "^_" }],
      "prefer-const": "error",
    },
  },
];
