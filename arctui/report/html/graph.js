// The control-flow graph, in layers. An edge has a slot of its own in each layer that it passes, so it crosses no block.
const LEAST_WIDTH = 52;
const LETTER_PX = 6.7;
const LONGEST_NAME = 10;
const BLOCK_HEIGHT = 20;
const LAYER_HEIGHT = 48;
const SLOT_GAP = 14;
const MOST_SLOTS = 20000;
const SWEEPS = 4;
let graphScale = null;

function shape(tag, attributes, ...children) {
  const node = document.createElementNS($("graph-seed").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// Where blocks are named after their arms, many have one name, so each has its row too.
function labelOf(listing, [id, label]) {
  const name = listing.blockNames?.[id].split(/\.(?=\D)/).at(-1);
  if (name === undefined) return `bb${id}`;
  return `${lineOf(listing, label)} ${visible(name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name)}`;
}

// With room for the marks before it.
const widthOf = (label) => Math.max(LEAST_WIDTH, (label.length + 2) * LETTER_PX);

function reversePostorder(blocks, root, seen) {
  const order = [];
  const stack = [root];
  while (stack.length) {
    const item = stack.pop();
    if (Array.isArray(item)) order.push(item);
    else if (blocks.has(item) && !seen.has(item)) {
      seen.add(item);
      stack.push(blocks.get(item), ...blocks.get(item)[3]);
    }
  }
  return order.reverse();
}

// Each block lies one layer below its deepest predecessor. An edge that goes back is laid out as if it went down.
function nodesAndEdges(listing) {
  const blocks = new Map(listing.blocks.map((block) => [block[0], block]));
  const seen = new Set();
  const reachable = reversePostorder(blocks, listing.entry, seen);
  const order = [...reachable, ...listing.blocks.flatMap(([id]) => reversePostorder(blocks, id, seen))];
  const nodes = new Map(order.map((block, rank) =>
    [block[0], { block, rank, layer: 0, width: widthOf(labelOf(listing, block)), above: [], below: [], reachable: rank < reachable.length }]));
  const edges = [];
  for (const from of nodes.values()) {
    from.block[3].forEach((target, position) => {
      const to = nodes.get(target);
      if (!to) return;
      const [upper, lower] = from.rank <= to.rank ? [from, to] : [to, from];
      edges.push({ from, to, position, upper, lower });
    });
  }
  for (const { upper, lower } of edges.toSorted((a, b) => a.upper.rank - b.upper.rank)) {
    if (upper !== lower) lower.layer = Math.max(lower.layer, upper.layer + 1);
  }
  return { nodes: [...nodes.values()], edges };
}

function layersOf(nodes, edges) {
  const layers = [];
  for (const node of nodes) (layers[node.layer] ??= []).push(node);
  for (const edge of edges.filter(({ from, to }) => from !== to)) {
    edge.slots = [edge.upper];
    for (let layer = edge.upper.layer + 1; layer < edge.lower.layer; layer++) {
      const slot = { layer, width: 0, above: [], below: [] };
      layers[layer].push(slot);
      edge.slots.push(slot);
    }
    edge.slots.push(edge.lower);
    edge.slots.slice(1).forEach((slot, i) => {
      slot.above.push(edge.slots[i]);
      edge.slots[i].below.push(slot);
    });
  }
  return layers;
}

// Each slot goes as near to the middle of its neighbours as the others in its layer allow.
function placeLayer(layer, side) {
  for (const slot of layer) {
    const neighbours = slot[side];
    slot.wanted = neighbours.length ? neighbours.reduce((sum, other) => sum + other.x, 0) / neighbours.length : slot.x ?? 0;
  }
  layer.sort((a, b) => a.wanted - b.wanted);
  let edge = -Infinity;
  for (const slot of layer) {
    slot.x = Math.max(slot.wanted, edge + slot.width / 2);
    edge = slot.x + slot.width / 2 + SLOT_GAP;
  }
  const drift = layer.reduce((sum, slot) => sum + slot.x - slot.wanted, 0) / layer.length;
  for (const slot of layer) slot.x -= drift;
}

function layOut(listing) {
  const { nodes, edges } = nodesAndEdges(listing);
  const slots = edges.reduce((sum, { upper, lower }) => sum + lower.layer - upper.layer, nodes.length);
  if (!nodes.length || slots > MOST_SLOTS) return null;
  const layers = layersOf(nodes, edges);
  for (let sweep = 0; sweep <= SWEEPS; sweep++) {
    if (sweep % 2) layers.toReversed().forEach((layer) => placeLayer(layer, "below"));
    else layers.forEach((layer) => placeLayer(layer, "above"));
  }
  const left = Math.min(...layers.map((layer) => layer[0].x - layer[0].width / 2)) - SLOT_GAP;
  const right = Math.max(...layers.map((layer) => layer.at(-1).x + layer.at(-1).width / 2)) + SLOT_GAP;
  return { nodes, edges, left, width: right - left, height: layers.length * LAYER_HEIGHT };
}

const topOf = (slot) => slot.layer * LAYER_HEIGHT + (LAYER_HEIGHT - BLOCK_HEIGHT) / 2;

function edgePath({ from, to, upper, slots }) {
  if (from === to) return `M${from.x + from.width / 2} ${topOf(from) + 4}c12 -4 12 16 0 12`;
  const goesBack = from !== upper;
  const portOf = (slot) => slot.x + (goesBack && slot.block ? 14 : 0);
  const points = slots.flatMap((slot) => [[portOf(slot), topOf(slot)], [portOf(slot), topOf(slot) + BLOCK_HEIGHT]]).slice(1, -1);
  if (goesBack) points.reverse();
  return points.map(([x, y], i) => {
    if (!i) return `M${x} ${y}`;
    const [lastX, lastY] = points[i - 1];
    return `C${lastX} ${(lastY + y) / 2} ${x} ${(lastY + y) / 2} ${x} ${y}`;
  }).join("");
}

function editedBlocks(listing) {
  const edited = new Set();
  let last = 0;
  for (const [status, , now] of rows) {
    if (now >= 0) last = now;
    if (status) edited.add(last);
  }
  const isEdited = ([, label, size]) => Array.from({ length: size + 1 }, (_, i) => label + i).some((row) => edited.has(row));
  return new Set(listing.blocks.filter(isEdited).map(([id]) => id));
}

function drawGraph() {
  const listing = track().listings[step().new];
  const graph = listing && layOut(listing);
  if (!graph) return $("graph").replaceChildren(make("p", "muted", listing?.blocks.length ? "This graph is too large to draw." : "No IR here."));
  const path = fault()?.path ?? [];
  const taken = new Set(path.map((id, i) => `${id} ${path[i + 1]}`));
  const edited = editedBlocks(listing);
  const head = { id: "arrow", refX: 6, refY: 3, markerWidth: 6, markerHeight: 6, markerUnits: "userSpaceOnUse", orient: "auto" };
  const scale = graphScale ?? Math.max(0.75, Math.min(1, $("graph").clientWidth / graph.width));
  const svg = shape("svg", {
    viewBox: `${graph.left} 0 ${graph.width} ${graph.height}`, width: graph.width * scale, height: graph.height * scale,
    role: "img", "aria-label": "Control-flow graph", "data-scale": scale,
  }, shape("marker", head, shape("path", { d: "M0 0L6 3L0 6" })));
  for (const edge of graph.edges) {
    const [id, label, size] = edge.from.block;
    const node = shape("path", { d: edgePath(edge), "marker-end": "url(#arrow)", class: "edge" });
    node.classList.toggle("witness", taken.has(`${id} ${edge.to.block[0]}`));
    node.classList.toggle("unwind", edge.position === 1 && / unwind bb\d+$/.test(listing.rows[label + size]));
    svg.append(node);
  }
  for (const slot of graph.nodes.toSorted((a, b) => a.rank - b.rank)) {
    const [id, label] = slot.block;
    const name = `${slot.reachable ? "" : "∅"}${edited.has(id) ? "~" : ""}${labelOf(listing, slot.block)}`;
    const node = shape("g", { "data-block": id },
      shape("rect", { x: slot.x - slot.width / 2, y: topOf(slot), width: slot.width, height: BLOCK_HEIGHT, rx: 5 }),
      shape("text", { x: slot.x, y: topOf(slot) + 14 }, name));
    node.classList.toggle("edited", edited.has(id));
    node.classList.toggle("witness", path.includes(id));
    node.onclick = () => reveal(null, label);
    svg.append(node);
  }
  $("graph").replaceChildren(svg);
}

function markBlock() {
  const pane = $("graph");
  pane.querySelector(".current")?.classList.remove("current");
  const above = rows.findLast(([, , now], i) => i <= at.cursor && now >= 0);
  const block = blockAt(track().listings[step().new], above?.[2]);
  const node = block && pane.querySelector(`[data-block="${block[0]}"]`);
  if (!node) return;
  node.classList.add("current");
  const box = node.getBoundingClientRect();
  const frame = pane.getBoundingClientRect();
  if (box.top < frame.top || box.bottom > frame.bottom) pane.scrollTop += box.top - frame.top - frame.height / 2;
  if (box.left < frame.left || box.right > frame.right) pane.scrollLeft += box.left - frame.left - frame.width / 2;
}

function zoomGraph(factor) {
  const scale = Number($("graph").querySelector("svg")?.dataset.scale ?? 1);
  graphScale = Math.max(0.1, Math.min(4, scale * factor));
  drawGraph();
  markBlock();
}
