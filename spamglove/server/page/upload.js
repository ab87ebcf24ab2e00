// One file on its way to the server, and the line that says how it was read.
import { TokenError, request } from "./api.js";
import { counted, element, latestOnly } from "./dom.js";

// These two are mostly attachments and indexes, so the server takes larger ones.
const LARGE_KINDS = { "application/vnd.sqlite3": /^SQLite format 3/, "application/xml": /<smses[\s>]/ };
const LARGEST = 20e6, LARGEST_OF_THOSE = 1e9;
const ENCODINGS = Object.entries({
  "": "Found from the file",
  "utf-8": "Unicode (UTF-8)",
  cp1252: "Western European",
  cp1250: "Central European",
  cp1251: "Cyrillic",
  cp1253: "Greek",
  cp1254: "Turkish",
  cp1255: "Hebrew",
  cp1256: "Arabic",
  cp874: "Thai",
  cp932: "Japanese",
  cp949: "Korean",
  gb18030: "Simplified Chinese",
  cp950: "Traditional Chinese",
});

export class Upload {
  records = [];
  reading = true;
  row = element("li");
  #settings = { text_column: "", encoding: "" };
  #columns = [];
  #next = latestOnly();
  #content = null;

  // A phone's store may come with its `log`, and with the `contacts` of a backup.
  // `onSetting` is called when the user picks another column or encoding.
  constructor({ name, ...parts }, onSetting) {
    Object.assign(this, { name, parts, onSetting });
    this.#showReading();
  }

  cancel() {
    this.#next();
  }

  async read() {
    const signal = this.#next();
    Object.assign(this, { records: [], reading: true });
    this.#showReading();
    try {
      const answer = await (await this.send("json", signal)).json();
      signal.throwIfAborted();
      this.records = answer.results;
      this.#showRead(answer);
    } catch (error) {
      signal.throwIfAborted();
      this.#showProblem(error);
      if (error instanceof TokenError) throw error;
    } finally {
      if (!signal.aborted) this.reading = false;
    }
  }

  async send(format, signal) {
    this.#content ??= await contentOf(this.name, this.parts);
    const query = new URLSearchParams({ name: this.name, ...this.#settings, ...this.#content.sizes, format });
    return request(`classify/file?${query}`, { ...this.#content, signal });
  }

  #showReading() {
    this.row.replaceChildren(this.#title("reading… "), element("progress"));
  }

  #showRead({ results, notes, guesses, text_columns: textColumns, columns }) {
    const source = textColumns.length ? `, from the column “${textColumns.join("”, “")}”` : ", one a line";
    const told = [...Object.entries(notes).map(([note, count]) => `${note}: ${count}`), ...guesses];
    const mayBeMisread = this.#settings.encoding || told.some((note) => /is read as|unreadable/.test(note));
    this.#columns = columns;
    this.row.replaceChildren(
      element(
        "div",
        "bar",
        this.#title(results.length ? counted(results.length, "message") + source : "no messages"),
        ...this.#columnChoice(textColumns[0]),
        ...(mayBeMisread ? [this.#choice("Letters", "encoding", ENCODINGS, this.#settings.encoding)] : []),
      ),
      element("p", "hint", told.join("; ")),
    );
  }

  #showProblem({ message, columns }) {
    if (columns?.length) this.#columns = columns;
    const named = message.startsWith(this.name) ? message : `${this.name}: ${message}`;
    const problem = Object.assign(element("p", "problem", named), { role: "alert" });
    this.row.replaceChildren(problem, ...this.#columnChoice(""));
  }

  #title(rest) {
    return element("span", "", element("b", "", element("bdi", "", this.name)), `: ${rest}`);
  }

  #columnChoice(chosen) {
    const names = this.#columns.filter(Boolean).map((name) => [name, name]);
    const options = chosen ? names : [["", "Choose one"], ...names];
    return names.length ? [this.#choice("Column of messages", "text_column", options, chosen)] : [];
  }

  #choice(title, setting, options, chosen) {
    const select = element("select", setting, ...options.map(([value, name]) => new Option(name, value)));
    select.value = chosen;
    select.onchange = () => {
      this.#settings[setting] = select.value;
      this.onSetting(this);
    };
    return element("label", "", `${title} `, select);
  }
}

async function contentOf(name, { file, log, contacts = new Blob() }) {
  try {
    const start = await file.slice(0, 2000).text();
    const kind = Object.keys(LARGE_KINDS).find((type) => LARGE_KINDS[type].test(start));
    const [whole, largest] = [new Blob(log ? [file, log, contacts] : [file]), kind ? LARGEST_OF_THOSE : LARGEST];
    if (!file.size) throw new Error(`${name} is empty.`);
    if (log && !kind) throw new Error(`${name} is encrypted. Back up again, with “Encrypt local backup” turned off.`);
    if (whole.size > largest) throw new Error(`${name} is over ${largest / 1e6} MB; use: spamglove classify FILE`);
    const sizes = log && { log_size: log.size, contacts_size: contacts.size };
    // A copy, so that the download still matches the page after the file has been edited.
    const body = whole.size > LARGEST ? whole : await whole.arrayBuffer();
    return { body, sizes, type: log || whole.size > LARGEST ? kind : "application/octet-stream" };
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
    throw new Error(`${name} cannot be opened. If it is a folder, choose the files in it.`);
  }
}
