// The reviewed messages: filtered, ordered, grouped, and kept in line with the corrections.
import { attempt, call } from "./api.js";
import { outcomeOf } from "./badge.js";
import { onCorrection } from "./corrections.js";
import { byId, counted, element, latestOnly, messageText, showPaged } from "./dom.js";
import { isScored, verdictView, whyButton } from "./verdict.js";

const MOST_MESSAGES = 100_000;
const BATCH_MESSAGES = 5000, BATCH_CHARACTERS = 2e6;
const nextView = latestOnly(), nextRefresh = latestOnly();
let records = [];
let manyFiles = false;
let campaigns = null;
let rowUpdates = new Map(); // by record, for the rows that are on the page
let groupUpdates = [];

export function showRecords(given) {
  nextView();
  nextRefresh();
  records = given;
  campaigns = null;
  manyFiles = records.some((record) => record.source !== records[0].source);
  for (const record of records) record.searched = [record.text, record.sender, record.contact].join("\n").toLowerCase();
  byId("reviewing").hidden = !records.length;
  byId("summary").textContent = records.length ? tally(records) : "";
  byId("review").replaceChildren();
  rowUpdates = new Map();
  if (records.length) attempt(showView);
}

function tally(some) {
  const counts = { spam: 0, unsure: 0, ham: 0, fraud: 0 };
  for (const record of some) {
    counts[outcomeOf(record)]++;
    if (outcomeOf(record) === "spam" && record.category === "fraud") counts.fraud++;
  }
  const [spam, unsure, ham, fraud] = Object.values(counts).map((count) => count.toLocaleString("en"));
  return `${spam} spam${counts.fraud ? ` (${fraud} fraud)` : ""}, ${unsure} unsure, ${ham} wanted`;
}

async function showView() {
  const signal = nextView();
  const grouping = byId("grouping").value;
  if (grouping === "campaign" && !campaigns) {
    byId("matches").textContent = "Finding campaigns…";
    await findCampaigns(signal).finally(() => signal.aborted || (byId("matches").textContent = ""));
  }
  const matching = ordered(records.filter(chosenFilter()));
  const groups = grouping && grouped(matching, grouping);
  rowUpdates = new Map();
  groupUpdates = [];
  showPaged(byId("review"), byId("more"), groups || matching, groups ? groupRow : messageRow);
  const inGroups = groups ? ` in ${counted(groups.length, "group")}` : "";
  byId("matches").textContent = matching.length ? counted(matching.length, "message") + inGroups : "No message matches.";
}

// An allowed sender's message counts as wanted, but anyone can send under that name.
const mayBeForged = (record) => record.decided_by === "allowed sender" && record.unsure && record.fraud_score > 0.5;

function chosenFilter() {
  const [outcome, category] = [byId("outcome").value, byId("category").value];
  const search = byId("search").value.trim().toLowerCase();
  const row = Number(search.match(/^#(\d+)$/)?.[1]);
  return (record) =>
    (!outcome || outcomeOf(record) === outcome) &&
    (!category || record.category === category || (category === "fraud" && mayBeForged(record))) &&
    (record.row === row || record.searched.includes(search));
}

// Fraud, then what a person must judge, then other spam, then the rest.
function urgency(record) {
  const isFraud = record.category === "fraud" || !record.category;
  return { spam: isFraud ? 3 : 1, unsure: 2, ham: 0 }[outcomeOf(record)];
}

function ordered(some) {
  const order = byId("order").value;
  if (order !== "risk") return order === "file" ? some : some.reverse();
  for (const record of some) record.risk = 2 * urgency(record) + record.score;
  return some.sort((a, b) => b.risk - a.risk);
}

async function findCampaigns(signal) {
  if (records.length > MOST_MESSAGES) throw new Error("These are too many messages to group here; use: spamglove campaigns FILE");
  const { groups } = await call("campaigns", { texts: records.map((record) => record.text) }, signal);
  campaigns = new Map(records.map((record, index) => [record, groups[index]]));
}

// With scams first, the larger of equally urgent groups leads; else they keep the order of the file.
function grouped(some, grouping) {
  const keyOf = grouping === "campaign" ? (record) => campaigns.get(record) : (record) => record.sender ?? "";
  const groups = [...Map.groupBy(some, keyOf).values()];
  if (byId("order").value !== "risk") return groups;
  return groups.sort((a, b) => urgency(b[0]) - urgency(a[0]) || b.length - a.length);
}

const senderOf = ({ contact, sender }) => [contact, sender].filter(Boolean).join(", ");
// A phone's dates are in UTC. Any other file's are shown as they are written.
const shownDate = (date) => (/^\d{4}-.*T.*\+00:00$/.test(date) ? new Date(date).toLocaleString() : date);

function groupRow(members) {
  const bySender = byId("grouping").value === "sender";
  const name = bySender ? [element("bdi", "", senderOf(members[0]) || "No sender"), ": "] : [];
  const counts = element("span", "hint");
  const update = () => (counts.textContent = ` · ${tally(members)}`);
  const example = Object.assign(element("span", "example", members[0].text), { dir: "auto" });
  const title = element("summary", "", element("b", "", ...name, counted(members.length, "message")), counts, example);
  const [list, more] = [element("ol"), element("button", "", "Show more")];
  const details = element("details", "", title, list, more);
  details.addEventListener("toggle", () => showPaged(list, more, members, messageRow), { once: true });
  groupUpdates.push(update);
  update();
  return element("li", "group", details);
}

function messageRow(record) {
  const { facts, actions, note, update } = verdictView(record);
  const place = [manyFiles && record.source, `row ${record.row}`, senderOf(record), shownDate(record.date)].filter(Boolean);
  const origin = element("div", "hint", ...place.flatMap((part) => [" · ", element("bdi", "", part)]).slice(1));
  const text = messageText(record.text);
  actions.lastChild.before(whyButton(record, text));
  rowUpdates.set(record, update);
  return element("li", "", facts, origin, text, actions, note);
}

// A correction can reach any near-copy. Rows stay where they are, so that nobody loses their place.
async function classifyAgain() {
  const signal = nextRefresh();
  const shownFirst = [...new Set([...rowUpdates.keys(), ...records])].filter(isScored);
  for (const batch of batches(shownFirst)) {
    const messages = { texts: batch.map((record) => record.text), senders: batch.map((record) => record.sender ?? null) };
    const { results } = await call("classify/batch", messages, signal);
    batch.forEach((record, index) => {
      Object.assign(record, results[index]);
      rowUpdates.get(record)?.();
    });
    byId("summary").textContent = tally(records);
    for (const update of groupUpdates) update();
  }
}

function* batches(all) {
  let [batch, characters] = [[], 0];
  for (const record of all) {
    batch.push(record);
    characters += record.text.length;
    if (batch.length < BATCH_MESSAGES && characters < BATCH_CHARACTERS) continue;
    yield batch;
    [batch, characters] = [[], 0];
  }
  if (batch.length) yield batch;
}

onCorrection(classifyAgain);
byId("view").oninput = () => attempt(showView);
byId("view").onsubmit = (event) => event.preventDefault();
