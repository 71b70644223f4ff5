// The IR of one step. Every row is in the page, so that the browser can find and select it.
const STATUS = ["", "added", "removed", "changed", "moved"];
const SIGN = " +-~»";
const CHANGED = 3;
// A dialect gives either this pattern, once, or every row in pieces.
const TOKEN = new RegExp(tracks.find((t) => t.pattern)?.pattern ?? "$^", "gs");
const LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
// As in the app: below this many columns, both sides share one.
const NARROW = 110;
const GUTTER = 8;
const CHARACTER_PX = 7.83;
const ROW_PX = 20;
const CHUNK_ROWS = 100;
const layout = { preferred: null, unified: false, elides: true, columns: 0 };
let rowNodes = [];

function expand({ runs = [] }) {
  return runs.flatMap(([status, old, now, length]) =>
    Array.from({ length }, (_, i) => [status, old < 0 ? -1 : old + i, now < 0 ? -1 : now + i]));
}

// Each piece is [text, role, variable], and plain text has no role.
function piecesOf(listing, row) {
  if (listing?.pieces) return listing.pieces[row] ?? [];
  const text = listing?.rows[row] ?? "";
  const pieces = [];
  let end = 0;
  for (const found of text.matchAll(TOKEN)) {
    const role = Object.keys(found.groups).find((name) => found.groups[name]);
    if (found.index > end) pieces.push([text.slice(end, found.index)]);
    pieces.push([found[0], role, role === "variable" ? Number(found[0].match(/\d+/)) : undefined]);
    end = found.index + found[0].length;
  }
  return [...pieces, [text.slice(end)]];
}

const variablesIn = (pieces) => pieces.filter(([, role]) => role === "variable").map(([, , variable]) => variable);
const valuesIn = (listing, row) => variablesIn(piecesOf(listing, row)).map((variable) => listing.values[variable]);
const lineOf = (listing, row) => row + 1 - (listing.unwritten?.filter((above) => above < row).length ?? 0);

const columnsNow = () => Math.floor($("code").offsetWidth / CHARACTER_PX) - 2;

// Representations give way first, then the longest types. What is still too long wraps.
function elide(node, excess) {
  for (const role of [".detail", ".type"]) {
    const spans = [...node.querySelectorAll(role)].sort((a, b) => b.textContent.length - a.textContent.length);
    for (const span of spans) {
      if (excess <= 0) return;
      excess -= span.textContent.length - 1;
      span.classList.add("elided");
      span.title = span.textContent;
    }
  }
}

function appendCode(node, listing, pieces) {
  for (const [index, [raw, role, variable]] of pieces.entries()) {
    const text = visible(index ? raw : raw.replace(/^ {2}/, ""));
    // Two pieces that give way side by side share one ellipsis, so what lies between must be an element too.
    const span = role || listing.pieces ? make("span", role === "detail" ? "detail muted" : role, text) : text;
    const value = listing.values[variable];
    if (value !== undefined) {
      span.dataset.value = value;
      span.className = value < track().counted ? `alias${value % 6}` : "";
    }
    node.append(span);
  }
}

function cell(listing, row, status, sign, marks, width) {
  if (!listing || row < 0) return make("div");
  const isFault = marks?.faults.has(row);
  const node = make("div", isFault ? "path_row" : status ? `${STATUS[status]}_row` : "");
  node.classList.toggle("on-path", Boolean(marks?.path.has(row)));
  const pieces = piecesOf(listing, row);
  const value = variablesIn(pieces).map((variable) => listing.values[variable]).find((number) => number < track().counted);
  const gutter = make("span", "gutter");
  gutter.dataset.text = `${String(lineOf(listing, row)).padStart(4)} ${sign}${value === undefined ? " " : LETTERS[value % LETTERS.length]} `;
  node.append(gutter);
  appendCode(node, listing, pieces);
  if (listing.notes[row]) node.append(make("span", "comment", `  ‹${listing.notes[row]}›`));
  const remark = marks && (fault()?.marks[row] ?? marks.faults.get(row));
  if (remark) node.append(make("span", "remark fault", `◂ ${remark}`));
  const excess = GUTTER + node.textContent.length + (remark ? 2 : 0) - width;
  // A changed row keeps its types, since they may be the change.
  if (excess > 0 && layout.elides && status !== CHANGED) elide(node, excess);
  return node;
}

function marksOf(listing) {
  const blocks = new Set(fault()?.path);
  const path = new Set();
  for (const [id, label, size] of listing?.blocks ?? []) {
    if (blocks.has(id)) for (let row = label; row <= label + size; row++) path.add(row);
  }
  return { path, faults: new Map(step().faults.map((found) => [found.row, found.text.split(":")[0]])) };
}

function cellsOf([status, left, right], marks) {
  const { listings } = track();
  const { old, new: now } = step();
  const width = layout.unified ? layout.columns : layout.columns / 2;
  const older = (sign) => cell(listings[old], left, status, sign, null, width);
  const newer = (sign) => cell(listings[now], right, status, sign, marks, width);
  if (!layout.unified) return [older(SIGN[status]), newer(SIGN[status])];
  if (right < 0) return [older(status === CHANGED ? "<" : SIGN[status].replace("»", "«"))];
  if (status !== CHANGED) return [newer(SIGN[status])];
  return left < 0 ? [newer(">")] : [older("<"), newer(">")];
}

function drawCode() {
  layout.columns = columnsNow();
  layout.unified = (step().old ?? null) === null || (layout.preferred ?? layout.columns < NARROW);
  $("code").classList.toggle("unified", layout.unified);
  rowNodes = [];
  if (step().text) return $("code").replaceChildren(make("div", "lines", ...step().text.map((line) => make("p", "", visible(line)))));
  const marks = marksOf(track().listings[step().new]);
  rowNodes = rows.map((row, index) => {
    const node = make("div", index === at.cursor ? "row here" : "row", ...cellsOf(row, marks));
    node.dataset.row = index;
    return node;
  });
  const chunks = [];
  for (let first = 0; first < rowNodes.length; first += CHUNK_ROWS) {
    const chunk = make("div", rowNodes.length > 5 * CHUNK_ROWS ? "chunk" : "", ...rowNodes.slice(first, first + CHUNK_ROWS));
    chunk.style.containIntrinsicBlockSize = `auto ${chunk.children.length * ROW_PX}px`;
    chunks.push(chunk);
  }
  $("code").replaceChildren(...chunks);
  lightValue();
}

function lightValue() {
  for (const span of $("code").querySelectorAll(".lit")) span.classList.remove("lit");
  for (const span of $("code").querySelectorAll(`[data-value="${at.value}"]`)) span.classList.add("lit");
}

function markCursor() {
  const code = $("code");
  code.querySelector(".here")?.classList.remove("here");
  const node = rowNodes[at.cursor];
  if (!node) return;
  node.classList.add("here");
  const top = node.getBoundingClientRect().top - code.getBoundingClientRect().top;
  if (top < 0 || top + node.offsetHeight > code.clientHeight) code.scrollTop += top - code.clientHeight / 3;
}
