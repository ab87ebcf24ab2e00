// Message text only ever enters the page as text nodes, never as markup.
const PAGE_SIZE = 100;

export const byId = (id) => document.getElementById(id);
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

export function messageText(...children) {
  return Object.assign(element("p", "text", ...children), { dir: "auto" });
}

// Moves the keyboard to a row, as if Tab had led there.
export function focusRow(row) {
  row.tabIndex = -1;
  row.focus();
}

// Fills a list a page at a time, so that its length costs nothing.
export function showPaged(list, moreButton, items, makeRow) {
  let shown = 0;
  const showPage = () => {
    const rows = items.slice(shown, (shown += PAGE_SIZE)).map(makeRow);
    list.append(...rows);
    moreButton.hidden = shown >= items.length;
    return rows;
  };
  list.replaceChildren();
  showPage();
  moreButton.onclick = () => focusRow(showPage()[0]);
}

// Gives each new run a signal, and aborts the last one's, so that a slow answer never wins.
export function latestOnly() {
  let running = new AbortController();
  return () => {
    running.abort();
    running = new AbortController();
    return running.signal;
  };
}
