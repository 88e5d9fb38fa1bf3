// Draws the layouts of chem/drawing.py's `sketch_of`, in which a bond is 30 long and y points up.

const COLOURS = { N: "#1f4fd1", O: "#d12b1f", S: "#a07d00", P: "#d9730d", F: "#168a8a", Cl: "#1c8a2e", Br: "#8a4a1c", I: "#8a1c8a" };
const INK = "#1c2530", LABEL_RADIUS = 8, BOND_GAP = 5, MARGIN = 28;

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function bondShape(from, to, kind) {
  const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
  const dx = (to.x - from.x) / length, dy = (to.y - from.y) / length;
  const start = from.symbol ? LABEL_RADIUS : 0, end = length - (to.symbol ? LABEL_RADIUS : 0);
  const point = (along, left) => `${from.x + along * dx + left * dy} ${from.y + along * dy - left * dx}`;
  const line = (left, leftAtEnd = left) => `M${point(start, left)}L${point(end, leftAtEnd)}`;
  const inner = (left) => `M${point(Math.max(start, 4), left)}L${point(Math.min(end, length - 4), left)}`;
  const rung = (share) => `M${point(start + share * (end - start), 3.5 * share)}L${point(start + share * (end - start), -3.5 * share)}`;
  const half = BOND_GAP / 2;
  const paths = {
    double: () => line(half) + line(-half),
    crossed: () => line(half, -half) + line(-half, half),
    left: () => line(0) + inner(BOND_GAP),
    right: () => line(0) + inner(-BOND_GAP),
    triple: () => line(0) + line(BOND_GAP) + line(-BOND_GAP),
    wedge: () => `${line(0, 3)}L${point(end, -3)}Z`,
    hash: () => [0.15, 0.36, 0.57, 0.78, 1].map(rung).join(""),
  };
  return shape("path", { d: kind ? paths[kind]() : line(0), stroke: INK, fill: INK, "stroke-width": 1.4, "stroke-linecap": "round" });
}

// The symbol is centred on its atom, and hydrogens go on a side that no bond takes.
function atomShapes({ x, y, symbol, hydrogens, charge, neighbours }) {
  const text = (at, anchor, content, down = 0) =>
    shape("text", { x: at, y: y + 5 + down, "text-anchor": anchor, "font-size": 14, fill: COLOURS[symbol] ?? INK }, content);
  const attached = hydrogens > 1 ? `H${String.fromCharCode(0x2080 + hydrogens)}` : hydrogens ? "H" : "";
  const size = Math.abs(charge) > 1 ? "\u00b2\u00b3\u2074\u2075\u2076\u2077"[Math.abs(charge) - 2] ?? "" : "";
  const sign = charge ? size + (charge > 0 ? "\u207a" : "\u207b") : "";
  const reach = 2 + 3.5 * symbol.length, centre = text(x, "middle", symbol);
  if (!neighbours.some((other) => other.x > x + 18)) return [centre, text(x + reach, "start", attached + sign)];
  const stacked = neighbours.reduce((sum, other) => sum + other.y - y, 0) > 0 ? -13 : 13;
  const isLeftFree = !neighbours.some((other) => other.x < x - 18);
  const placed = isLeftFree ? text(x - reach, "end", attached) : text(x, "middle", attached, stacked);
  return [centre, placed, text(x + reach, "start", sign)];
}

function drawing(sketch) {
  if (!sketch) return element("p", { className: "note" }, "This structure cannot be drawn.");
  const [atomFields, bondFields] = sketch.split("|").map((list) => list.split(" ").filter(Boolean).map((item) => item.split(",")));
  let x = 0, y = 0;
  const atoms = atomFields.map(([dx, dy, symbol, hydrogens, charge]) => (
    { x: (x += Number(dx)), y: (y -= Number(dy)), symbol, hydrogens: Number(hydrogens), charge: Number(charge), neighbours: [] }
  ));
  const bonds = bondFields.map(([first, step, kind]) => {
    const from = atoms[first], to = atoms[Number(first) + Number(step)];
    from.neighbours.push(to);
    to.neighbours.push(from);
    return bondShape(from, to, kind);
  });
  // A small molecule is not blown up to fill the frame.
  const extent = (axis, least) => {
    const low = Math.min(...atoms.map((atom) => atom[axis])), high = Math.max(...atoms.map((atom) => atom[axis]));
    const size = Math.max(least, high - low + 2 * MARGIN);
    return [(low + high - size) / 2, size];
  };
  const [left, width] = extent("x", 300), [top, height] = extent("y", 210);
  const labels = atoms.filter((atom) => atom.symbol).flatMap(atomShapes);
  return shape("svg", { viewBox: `${left} ${top} ${width} ${height}`, role: "img", "aria-label": "The structure" }, ...bonds, ...labels);
}
