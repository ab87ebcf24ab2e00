// The word and the colour for a verdict or a correction.
import { element } from "./dom.js";

const NAMES = { spam: "spam", ham: "wanted" };

export const outcomeOf = (verdict) => (verdict.unsure ? "unsure" : verdict.label);

export function badge(verdict) {
  const name = NAMES[verdict.label];
  return element("span", `badge ${outcomeOf(verdict)}`, verdict.unsure ? `unsure, leaning ${name}` : name);
}
