// Draws a listing's control-flow graph. Blocks are placed in layers, each below all its predecessors except those that
// reach it by a back edge.

const BLOCK = {width: 104, height: 34, columnGap: 22, layerGap: 30, margin: 70};

function svgElement(tag, attributes, ...children) {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// Splits a listing into blocks, and gives each its edges and its layer. Blocks are listed in reverse postorder, so an
// edge to an earlier block is a back edge.
function blocksOf(lines) {
  const blocks = [];
  for (const line of lines) {
    if (line.node < 0) blocks.push({id: blocks.length, heading: line, lines: [], layer: 0, sources: [], arrows: []});
    else blocks.at(-1).lines.push(line);
  }
  for (const block of blocks) {
    const last = block.lines.at(-1).text;
    block.end = /^\s*(?:v\d+ = )?(\w+)/.exec(last)[1];
    block.edges = [...(SUCCESSORS.exec(last)?.[1] ?? '').matchAll(/b(\d+)(?:=(\S+))?/g)]
        .map(([, id, share]) => ({to: blocks[id], share: share === undefined ? null : Number(share)}));
    for (const {to} of block.edges.filter((edge) => edge.to.id > block.id)) {
      to.layer = Math.max(to.layer, block.layer + 1);
      to.sources.push(block);
    }
  }
  return blocks;
}

// Gives each block its coordinates, as nearly below its predecessors as there is room for. Returns the picture's size.
function layOut(blocks) {
  const pitch = BLOCK.width + BLOCK.columnGap;
  const layers = [];
  for (const block of blocks) (layers[block.layer] ??= []).push(block);
  for (const layer of layers) {
    for (const block of layer) block.wanted = sum(block.sources, ({x}) => x) / (block.sources.length || 1);
    layer.sort((a, b) => a.wanted - b.wanted);
    layer.forEach((block, index) => (block.x = Math.max(block.wanted, index > 0 ? layer[index - 1].x + pitch : -Infinity)));
    const drift = sum(layer, (block) => block.x - block.wanted) / layer.length;
    for (const block of layer) Object.assign(block, {x: block.x - drift, y: 12 + block.layer * (BLOCK.height + BLOCK.layerGap)});
  }
  const left = blocks.reduce((least, {x}) => Math.min(least, x), 0);
  for (const block of blocks) block.x += BLOCK.margin + BLOCK.width / 2 - left;
  return {width: blocks.reduce((most, {x}) => Math.max(most, x), 0) + BLOCK.width / 2 + BLOCK.margin,
          height: layers.length * (BLOCK.height + BLOCK.layerGap)};
}

function drawEdge(from, {to, share}) {
  const side = BLOCK.width / 2;
  const middle = BLOCK.height / 2;
  const bottom = from.y + BLOCK.height;
  let path = `M${from.x},${bottom} C${from.x},${bottom + 16} ${to.x},${to.y - 16} ${to.x},${to.y}`;
  const kind = to.id <= from.id ? 'back' : to.layer > from.layer + 1 ? 'long' : '';
  if (kind) {
    // Route the edge around the blocks in between: back edges on the right, and the others on the left.
    const sign = kind === 'back' ? 1 : -1;
    const outside = sign * (Math.max(sign * from.x, sign * to.x) + side + BLOCK.margin);
    path = `M${from.x + sign * side},${from.y + middle + 5} C${outside},${from.y + middle} ${outside},${to.y + middle} ` +
           `${to.x + sign * side},${to.y + middle - 5}`;
  }
  const edge = svgElement('path', {d: path, class: kind, 'stroke-width': 0.7 + 1.3 * (share ?? 0.5)});
  for (const block of [from, to]) block.arrows.push(edge);
  if (share === null) return [edge];
  return [edge, svgElement('text', {class: 'share', x: to.x + 24, y: to.y - 4}, share < 0.001 ? 'rare' : percent(share, 1))];
}

function drawFlowGraph(lines, choose) {
  const blocks = blocksOf(lines);
  const size = layOut(blocks);
  const arrow = svgElement('marker', {id: 'arrow', markerUnits: 'userSpaceOnUse', markerWidth: 7, markerHeight: 7, refX: 7, refY: 3.5, orient: 'auto'},
                           svgElement('path', {d: 'M0,0 L7,3.5 L0,7 z'}));
  const picture = svgElement('svg', size, arrow);
  for (const block of blocks) for (const edge of block.edges) picture.append(...drawEdge(block, edge));
  for (const block of blocks) {
    block.shape = svgElement(
        'g', {class: block.end === 'Trap' ? 'trap' : '', transform: `translate(${block.x},${block.y})`},
        svgElement('rect', {x: -BLOCK.width / 2, width: BLOCK.width, height: BLOCK.height, rx: 5}),
        svgElement('text', {y: 14, 'font-weight': 'bold'}, `b${block.id} ${block.end}`),
        svgElement('text', {y: 27}, counted(block.lines.length, 'node')));
    block.shape.onclick = () => choose(block);
    picture.append(block.shape);
  }
  byId('flow').replaceChildren(picture);
  byId('flow').scrollLeft = blocks[0].x - byId('flow').clientWidth / 2;
  return blocks;
}

