// Message text only ever enters the page as text nodes, never as markup.
const PAGE_SIZE = 100;
const byId = (id) => document.getElementById(id);
let unshown = [];
let lastFile = null;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

async function post(path, body) {
  const isFile = body instanceof Blob;
  const headers = { "Content-Type": isFile ? "application/octet-stream" : "application/json" };
  if (byId("token").value) headers.Authorization = `Bearer ${byId("token").value}`;
  const response = await fetch(path, {
    method: "POST",
    headers,
    body: isFile ? body : JSON.stringify(body),
  });
  const answer = await response.json();
  if (response.status === 401) {
    byId("token-row").hidden = false;
    throw new Error("Enter the server's token, and try again.");
  }
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

function reportingErrors(action) {
  return async (event) => {
    event.preventDefault();
    byId("error").hidden = true;
    try {
      await action(event);
    } catch (error) {
      byId("error").textContent = error.message;
      byId("error").hidden = false;
      byId("error").scrollIntoView({ block: "nearest" });
    }
  };
}

function verdictBar(message, verdict) {
  const name = verdict.label === "spam" ? "spam" : "wanted";
  const badge = verdict.unsure
    ? element("span", "badge unsure", `unsure, leaning ${name}`)
    : element("span", `badge ${verdict.label}`, name);
  const facts = [
    `score ${verdict.score.toFixed(2)}`,
    verdict.fraud_score !== null && `fraud score ${verdict.fraud_score.toFixed(2)}`,
    verdict.decided_by && `decided by ${verdict.decided_by}`,
    message.sender && `from ${message.sender}`,
  ];
  const category = element("span", "category", verdict.category);
  const hint = element("span", "hint", facts.filter(Boolean).join(" · "));
  const bar = element("div", "bar", badge, category, hint);
  const addButton = (title, path, label) => {
    const button = bar.appendChild(element("button", "", title));
    button.onclick = reportingErrors(async () => {
      await post(path, { text: message.text, label });
      bar.replaceWith(verdictBar(message, await post("classify", message)));
    });
  };
  if (verdict.decided_by === "correction") {
    addButton("Undo", "corrections/forget");
    return bar;
  }
  if (verdict.unsure || verdict.label === "ham") addButton("This is spam", "corrections", "spam");
  if (verdict.unsure || verdict.label === "spam") addButton("This is wanted", "corrections", "ham");
  return bar;
}

function highlighted(text, evidence) {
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

async function check() {
  const message = { text: byId("text").value };
  const verdict = await post("explain", message);
  const { evidence, reason } = verdict.explanation;
  byId("verdict").replaceChildren(verdictBar(message, verdict));
  byId("evidence").replaceChildren(highlighted(message.text, evidence));
  byId("reason").textContent = reason;
  byId("result").hidden = false;
}

async function review(file) {
  if (!file) return;
  if (file !== lastFile) byId("column").value = "";
  lastFile = file;
  const query = new URLSearchParams({ name: file.name, text_column: byId("column").value });
  const { results, notes, guesses, text_columns: columns } = await post(`classify/file?${query}`, file).catch((error) => {
    byId("column-row").hidden = !error.message.includes("--text-column");
    throw error;
  });
  const outcome = (record) => (record.unsure ? 0 : record.label === "spam" ? 1 : 2);
  const count = (wanted) => results.filter((record) => outcome(record) === wanted).length;
  const skipped = Object.entries(notes).map(([note, number]) => `; ${note}: ${number}`);
  skipped.push(...columns.map((name) => `; text column: ${name}`), ...guesses.map((guess) => `; ${guess}`));
  const frauds = results.filter((record) => outcome(record) === 1 && record.category === "fraud").length;
  const spam = frauds ? `${count(1)} spam (${frauds} fraud)` : `${count(1)} spam`;
  byId("summary").textContent = `${file.name}: ${count(0)} unsure, ${spam}, ${count(2)} wanted${skipped.join("")}`;
  unshown = results.sort((a, b) => outcome(a) - outcome(b));
  byId("review").replaceChildren();
  showMore();
}

function showMore() {
  for (const record of unshown.splice(0, PAGE_SIZE)) {
    const text = element("p", "text", record.text);
    text.dir = "auto";
    const message = { text: record.text, sender: record.sender };
    byId("review").append(element("li", "", verdictBar(message, record), text));
  }
  byId("more").hidden = !unshown.length;
}

byId("check").onsubmit = reportingErrors(check);
byId("file").onchange = reportingErrors((event) => review(event.target.files[0]));
byId("column").onchange = reportingErrors(() => review(lastFile));
byId("more").onclick = showMore;
const onFileDrop = reportingErrors((event) => review(event.dataTransfer.files[0]));
const carriesFile = (event) => event.dataTransfer.types.includes("Files");
document.ondragover = (event) => (carriesFile(event) ? event.preventDefault() : true);
document.ondrop = (event) => (carriesFile(event) ? onFileDrop(event) : true);
