// Draws a listing's control-flow graph. Blocks are placed in layers, each below all its predecessors except those that
// reach it by a back edge. A map beside it shows the whole graph, squeezed to fit, and which part is in view.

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

function drawBlock(block) {
  return svgElement(
      'g', {class: block.end === 'Trap' ? 'trap' : '', transform: `translate(${block.x},${block.y})`},
      svgElement('rect', {x: -BLOCK.width / 2, width: BLOCK.width, height: BLOCK.height, rx: 5}),
      svgElement('text', {y: 14, 'font-weight': 'bold'}, `b${block.id} ${block.end}`),
      svgElement('text', {y: 27}, counted(block.lines.length, 'node')));
}

class FlowGraph {
  static LEAST_FIRST_SCALE = 0.3;  // The shape of a large graph can still be seen at this.

  constructor(choose) {
    Object.assign(this, {box: byId('flow'), map: byId('flow-map'), choose, lines: null, blocks: [], marked: [], scale: 1});
    this.box.onscroll = this.drawMap = keepDrawn(this.map, (...tools) => this.paintMap(...tools));
    this.map.onpointerdown = this.map.onpointermove = ({buttons, offsetX, offsetY}) => {
      if (buttons) this.center((offsetX / this.map.clientWidth) * this.size.width, (offsetY / this.map.clientHeight) * this.size.height);
    };
    byId('zoom-in').onclick = () => this.zoom(this.scale * 1.5);
    byId('zoom-out').onclick = () => this.zoom(this.scale / 1.5);
    byId('zoom-fit').onclick = () => this.zoom(0);
    this.box.onwheel = (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.zoom(this.scale * 1.002 ** -event.deltaY);
    };
    this.box.onkeydown = (event) => {
      const block = this.blocks[indexAfterKey(event.key, this.marked[0]?.id ?? -1, this.blocks.length)];
      if (!block) return;
      event.preventDefault();
      choose(block);
      this.reveal(block);
    };
  }

  get fittingScale() { return Math.min(this.box.clientWidth / this.size.width, this.box.clientHeight / this.size.height, 1); }

  show(lines) {
    if (lines === this.lines) return;
    Object.assign(this, {lines, blocks: blocksOf(lines), marked: []});
    this.box.replaceChildren();
    if (this.blocks.length === 0) return;
    this.size = layOut(this.blocks);
    const arrow = svgElement('marker', {id: 'arrow', markerUnits: 'userSpaceOnUse', markerWidth: 7, markerHeight: 7, refX: 7, refY: 3.5, orient: 'auto'},
                             svgElement('path', {d: 'M0,0 L7,3.5 L0,7 z'}));
    this.picture = svgElement('svg', {viewBox: `0 0 ${this.size.width} ${this.size.height}`}, arrow);
    for (const block of this.blocks) for (const edge of block.edges) this.picture.append(...drawEdge(block, edge));
    for (const block of this.blocks) {
      block.shape = this.picture.appendChild(drawBlock(block));
      block.shape.onclick = () => this.choose(block);
    }
    this.box.append(this.picture);
    this.zoom(Math.max(this.fittingScale, this.blocks.length > 60 ? FlowGraph.LEAST_FIRST_SCALE : 0.8));
    this.reveal(this.blocks[0]);
  }

  // Keeps the middle of the view where it is.
  zoom(scale) {
    const {scrollLeft, scrollTop, clientWidth, clientHeight} = this.box;
    const middle = [(scrollLeft + clientWidth / 2) / this.scale, (scrollTop + clientHeight / 2) / this.scale];
    this.scale = clamp(scale, this.fittingScale, 2);
    for (const side of ['width', 'height']) this.picture.setAttribute(side, Math.floor(this.size[side] * this.scale));
    this.center(...middle);
    this.drawMap();
  }

  center(x, y) { this.box.scrollTo(x * this.scale - this.box.clientWidth / 2, y * this.scale - this.box.clientHeight / 2); }
  reveal(block) { if (block) this.center(block.x, block.y); }

  mark(isChosen) {
    for (const part of this.box.querySelectorAll('.chosen')) part.classList.remove('chosen');
    this.marked = this.blocks.filter(isChosen);
    for (const {shape, arrows} of this.marked) for (const part of [shape, ...arrows]) part.classList.add('chosen');
    this.drawMap();
  }

  paintMap(pen, color, width, height) {
    if (this.blocks.length === 0) return;
    const [across, down] = [width / this.size.width, height / this.size.height];
    for (const [blocks, shade, least] of [[this.blocks, 'faint', 1], [this.marked, 'accent', 3]]) {
      pen.fillStyle = color(shade);
      for (const {x, y} of blocks) {
        pen.fillRect((x - BLOCK.width / 2) * across, y * down, Math.max(BLOCK.width * across, least), Math.max(BLOCK.height * down, least));
      }
    }
    const {scrollLeft, scrollTop, clientWidth, clientHeight} = this.box;
    Object.assign(pen, {fillStyle: color('level3'), globalAlpha: 0.25});
    pen.fillRect(...[scrollLeft * across, scrollTop * down, clientWidth * across, clientHeight * down].map((it) => it / this.scale));
  }
}

