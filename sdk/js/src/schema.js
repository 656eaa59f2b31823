// From zod to JSON Schema, in the dialect that the host and MCP clients accept.

import * as z from "zod";

// The host matches patterns in linear time, which rules these out. Zod still checks them.
const LOOKAROUND_OR_BACKREFERENCE = /\(\?<?[=!]|\\[1-9k]/;

/**
 * @param {z.ZodType} type
 * @param {"input" | "output"} io An unknown member of an input is refused, at any depth, so that a
 *   misspelt one is never ignored.
 * @returns {object}
 */
export function jsonSchema(type, io) {
  const whole = z.toJSONSchema(type, {
    io,
    override({ jsonSchema: schema }) {
      if (schema.properties) {
        schema.additionalProperties ??= false;
      }
      // A format says the same as its pattern, in far fewer words.
      if (schema.pattern && (schema.format || LOOKAROUND_OR_BACKREFERENCE.test(schema.pattern))) {
        delete schema.pattern;
      }
      if (schema.minimum === Number.MIN_SAFE_INTEGER) {
        delete schema.minimum;
      }
      if (schema.maximum === Number.MAX_SAFE_INTEGER) {
        delete schema.maximum;
      }
    },
  });
  return { ...whole, $schema: undefined };
}
