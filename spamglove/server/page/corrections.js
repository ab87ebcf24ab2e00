// Making, listing and undoing corrections.
import { attempt, call } from "./api.js";
import { badge } from "./badge.js";
import { byId, element, focusRow, latestOnly, messageText } from "./dom.js";

const listeners = [];
const nextListing = latestOnly();

export const onCorrection = (listener) => listeners.push(listener);
export const correct = (text, label) => call("corrections", { text, label }).then(announce);
export const undo = (correction) => call("corrections/forget", correction).then(announce);

// Not awaited: in a large file, the row that was clicked must not wait for all the others.
function announce() {
  attempt(() => Promise.all([listCorrections(), ...listeners.map((listener) => listener())]));
}

export async function listCorrections(skipped = 0) {
  const { results, count } = await call(`corrections?skip=${skipped}`, undefined, nextListing());
  const [list, more, rows] = [byId("correction-list"), byId("more-corrections"), results.map(correctionRow)];
  if (!skipped) list.replaceChildren();
  list.append(...rows);
  if (skipped && rows.length) focusRow(rows[0]);
  more.hidden = list.children.length >= count;
  more.onclick = () => attempt(() => listCorrections(list.children.length));
  byId("correction-count").textContent = count.toLocaleString("en");
  byId("corrections").hidden = false;
}

function correctionRow({ id, text, label, date }) {
  const button = element("button", "", "Undo");
  button.onclick = (event) => {
    if (event.detail > 1) return; // the next correction has moved under the pointer
    byId("corrections").firstElementChild.focus({ preventScroll: true });
    attempt(() => undo({ id }));
  };
  const hint = element("span", "hint", `#${id} · ${new Date(date).toLocaleString()}`);
  return element("li", "", element("div", "bar", badge({ label }), hint, button), messageText(text));
}
