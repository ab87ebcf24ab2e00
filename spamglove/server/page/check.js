// The verdict on one pasted message.
import { attempt, call } from "./api.js";
import { onCorrection } from "./corrections.js";
import { byId, latestOnly } from "./dom.js";
import { highlighted, verdictView } from "./verdict.js";

const nextCheck = latestOnly();
let shown = null;

function clear() {
  shown = null;
  byId("result").hidden = true;
  return nextCheck();
}

async function check() {
  const text = byId("text").value;
  const { explanation, ...verdict } = await call("explain", { text }, clear());
  const record = { text, ...verdict };
  const { facts, actions, note, update } = verdictView(record);
  shown = { record, update };
  byId("verdict").replaceChildren(facts, actions, note);
  byId("evidence").replaceChildren(highlighted(text, explanation.evidence));
  byId("reason").textContent = explanation.reason;
  byId("result").hidden = false;
}

onCorrection(async () => {
  if (!shown) return;
  const { record, update } = shown;
  Object.assign(record, await call("classify", { text: record.text }));
  update();
});
byId("text").oninput = clear;
byId("check").onsubmit = (event) => {
  event.preventDefault();
  attempt(check);
};
