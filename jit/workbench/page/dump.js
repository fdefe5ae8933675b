// Reads one compilation's listings into rows. Each row has a position, which is a bytecode together with the chain of
// calls through which it was inlined.

class Dump {
  constructor(compilation) {
    const data = readJson(`dump-${compilation.id}`);
    this.data = data;
    this.linkPositions();
    const position = (id) => this.positions[id] ?? null;
    this.llvm = data.llvm.map(([text, id]) => ({text, position: position(id), style: /^\S+:/.test(text) ? 'heading' : ''}));
    this.assembly = data.assembly.map(([address, text, id, remark, samples]) => ({address, text, position: position(id), remark, samples}));
    for (const row of this.assembly) if (row.position) row.position.samples += row.samples;
    this.lines = data.lines.map(([text, id, node]) => ({text, position: position(id), node, style: node < 0 ? 'heading' : ''}));
    this.passes = [];
    for (const [name, indices] of data.passes) {
      const before = this.passes.at(-1)?.lines;
      const lines = indices.length > 0 ? indices.map((index) => this.lines[index]) : before;
      this.passes.push({name, lines, rows: before && before !== lines ? changesBetween(before, lines) : lines});
    }
    this.bytecode = [];
    for (const frame of this.rootFrames.values()) this.listFrame(frame, 0);
  }

  // Builds the tree of positions and inlined frames. The frontend may parse one bytecode several times, and those
  // positions are merged into one.
  linkPositions() {
    this.rootFrames = new Map();
    this.positions = [null];
    for (const [method, bci, callerId] of this.data.positions.slice(1)) {
      const caller = this.positions[callerId];
      const frames = caller ? caller.inlined : this.rootFrames;
      if (!frames.has(method)) frames.set(method, {method, positions: new Map()});
      const {positions} = frames.get(method);
      if (!positions.has(bci)) positions.set(bci, {method: methods[method], bci, line: null, caller, inlined: new Map(), samples: 0});
      this.positions.push(positions.get(bci));
    }
  }

  listFrame({method, positions}, depth) {
    const indent = '│ '.repeat(depth);
    this.bytecode.push({indent, text: methods[method].brief + methods[method].parameters, position: null, style: 'heading'});
    for (const [bci, line, text] of this.data.bytecode[method]) {
      const position = positions.get(bci) ?? null;
      if (position) position.line = line;
      this.bytecode.push({indent, bci, line, text, position, samples: position?.samples, style: position ? '' : 'unused'});
      for (const frame of position?.inlined.values() ?? []) this.listFrame(frame, depth + 1);
    }
  }
}

function liesWithin(position, call) {
  for (; position; position = position.caller) if (position === call) return true;
  return false;
}

