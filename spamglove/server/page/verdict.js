// One message's verdict, the buttons that correct it, and its reason.
import { attempt, call } from "./api.js";
import { badge } from "./badge.js";
import { correct, undo } from "./corrections.js";
import { element, focusRow } from "./dom.js";

const RULE_WINS = "Nothing was changed: your rule that allows this sender wins over any correction.";

const asMessage = ({ text, sender }) => ({ text, sender });

// The parts that show a record, and `update`, which brings them in line with it again.
export function verdictView(record) {
  const facts = element("div", "bar");
  const note = Object.assign(element("p", "note"), { role: "status" });
  let busy = false;

  function button(title, action) {
    const node = element("button", "", title);
    node.onclick = async (event) => {
      // The second half of a double click may land on a button that has just moved there.
      if (busy || event.detail > 1 || node.ariaDisabled === "true") return;
      busy = true;
      await attempt(action);
      busy = false;
    };
    return node;
  }

  async function refresh() {
    Object.assign(record, await call("classify", asMessage(record)));
    update();
  }

  async function correctTo(label) {
    await refresh();
    if (record.decided_by === "allowed sender") note.textContent = RULE_WINS;
    else await correct(record.text, label).then(refresh);
  }

  const correctionNumber = () => Number(record.decided_by.match(/#(\d+)$/)?.[1]);
  const labelButtons = {
    spam: button("This is spam", () => correctTo("spam")),
    ham: button("This is wanted", () => correctTo("ham")),
  };
  const undoButton = button("Undo", async () => {
    focusRow(actions); // not a button, which a second Enter would press
    await undo(correctionNumber() ? { id: correctionNumber() } : { text: record.text }).then(refresh);
  });

  function update() {
    const details = [
      `score ${record.score.toFixed(2)}`,
      record.fraud_score !== null && `fraud score ${record.fraud_score.toFixed(2)}`,
      record.decided_by && `decided by ${record.decided_by}`,
    ];
    const hint = element("span", "hint", details.filter(Boolean).join(" · "));
    facts.replaceChildren(badge(record), element("span", "category", record.category), hint);
    for (const [label, node] of Object.entries(labelButtons)) {
      node.ariaDisabled = String(record.decided_by === "correction" && record.label === label);
      node.hidden = !isScored(record) || !record.text.trim();
    }
    undoButton.hidden = !record.decided_by.startsWith("correction");
    undoButton.textContent = correctionNumber() ? `Undo #${correctionNumber()}` : "Undo";
    if (record.decided_by !== "allowed sender") note.textContent = "";
  }

  update();
  // Undo has a place of its own, after the others, so that no click meant for them can reach it.
  const actions = element("div", "bar", labelButtons.spam, labelButtons.ham, undoButton);
  return { facts, actions, note, update };
}

// A message that was too long is held only in part.
export const isScored = (record) => !record.decided_by.startsWith("not scored");

// A button that shows, and hides again, the reason for a message and the words behind it.
export function whyButton(record, text) {
  const node = element("button", "", "Why?");
  const reason = element("p", "reason");
  node.ariaExpanded = "false";
  node.hidden = !isScored(record);
  node.onclick = () =>
    attempt(async () => {
      const opens = node.ariaExpanded === "false";
      const { explanation } = opens ? await call("explain", asMessage(record)) : {};
      text.replaceChildren(opens ? highlighted(record.text, explanation.evidence) : record.text);
      reason.textContent = opens ? overruled(record) + explanation.reason : "";
      if (opens) node.parentElement.after(reason);
      else reason.remove();
      node.ariaExpanded = String(opens);
    });
  return node;
}

const overruled = ({ decided_by: rule }) => (rule ? `Decided by ${rule}. The filter itself found: ` : "");

export function highlighted(text, evidence) {
  const characters = Array.from(text); // the server counts code points
  const strongest = evidence.reduce((most, item) => Math.max(most, Math.abs(item.contribution)), 0.5);
  const nodes = new DocumentFragment();
  let done = 0;
  for (const { start, end, contribution, notes } of evidence) {
    const strength = Math.abs(contribution) / strongest;
    if (strength < 0.08) continue;
    const mark = element("mark", contribution > 0 ? "spam" : "ham", characters.slice(start, end).join(""));
    mark.style.setProperty("--strength", 0.1 + 0.45 * strength);
    mark.title = [contribution.toFixed(2), ...notes].join(", ");
    nodes.append(characters.slice(done, start).join(""), mark);
    done = end;
  }
  nodes.append(characters.slice(done).join(""));
  return nodes;
}
