// Shows a compilation's bytecode, IR, LLVM IR and assembly side by side. Clicking a line highlights, in every listing,
// the lines that come from the same bytecode.

class CodeView {
  static ROW_HEIGHT = 17;

  constructor() {
    const gutter = (text, width) => {
      const cell = element('span', 'gutter', text ?? '');
      cell.style.width = `${width + 1}ch`;
      return cell;
    };
    const samples = (row) => {
      const cell = gutter(row.samples || '', 4);
      cell.classList.toggle('hot', row.samples > 0);
      return cell;
    };
    const list = (id, cellsOf) => new List(id, CodeView.ROW_HEIGHT, (row) => this.makeRow(id, row, cellsOf(row)));
    this.lists = {
      bytecode: list('bytecode', (row) => [samples(row), gutter(row.line >= 0 ? row.line : '', 4), gutter(row.bci, 4), element('span', 'remark', row.indent)]),
      ir: list('ir', () => [' ']),
      llvm: list('llvm', () => [' ']),
      assembly: list('assembly', (row) => [samples(row), gutter(row.address.slice(-4), 5)]),
    };
    Object.assign(this, {compilation: null, position: null, blocks: [], showsFlow: false});
    for (const pane of byId('panes').children) {
      Object.assign(pane.firstChild, {title: 'Click to widen or narrow', onclick: () => pane.classList.toggle('wide')});
    }
    byId('pass').onchange = () => this.stepTo(byId('pass').selectedIndex);
    byId('previous-pass').onclick = () => this.stepTo(Math.max(byId('pass').selectedIndex - 1, 0));
    byId('next-pass').onclick = () => this.stepTo(Math.min(byId('pass').selectedIndex + 1, this.dump.passes.length - 1));
  }

  makeRow(pane, row, cells) {
    const text = element('span', row.style, row.text.replace(/\p{Cc}/gu, (control) => JSON.stringify(control).slice(1, -1)));
    const node = element('div', '', ...cells, text, row.remark ? element('span', 'remark', `  ; ${row.remark}`) : '');
    if (liesWithin(row.position, this.position)) node.classList.add(row.position === this.position ? 'chosen' : 'within');
    node.title = row.text;
    node.onclick = () => this.choose(row.position, pane);
    return node;
  }

  show(compilation, showsFlow) {
    this.showsFlow = showsFlow;
    const isNew = compilation !== this.compilation;
    if (isNew) this.load(compilation);
    byId('flow-pane').hidden = !showsFlow;
    byId('llvm-pane').hidden = showsFlow || this.dump.llvm.length === 0;
    byId('assembly-pane').hidden = showsFlow || this.dump.assembly.length === 0;
    if (isNew) for (const list of Object.values(this.lists)) list.box.scrollTo(0, 0);
    this.showPass(byId('pass').selectedIndex);
  }

  // Loads a compilation's listings, and selects the last pass and the most sampled position.
  load(compilation) {
    Object.assign(this, {compilation, dump: new Dump(compilation)});
    for (const pane of ['bytecode', 'llvm', 'assembly']) this.lists[pane].show(this.dump[pane]);
    const count = (rows, style, sign) => {
      const marked = rows.filter((row) => row.style === style).length;
      return marked > 0 ? ` ${sign}${marked}` : '';
    };
    byId('pass').replaceChildren(...this.dump.passes.map(({name, rows}, index) => element(
        'option', '', `${index + 1}. ${name} ${count(rows, 'added', '+')}${count(rows, 'removed', '−')}${count(rows, 'changed', '~')}`)));
    byId('pass').selectedIndex = this.dump.passes.length - 1;
    this.position = this.dump.positions.reduce((best, it) => (it?.samples > (best?.samples ?? 0) ? it : best), null);
  }

  showPass(index) {
    const pass = this.dump.passes[index];
    byId('pass').selectedIndex = index;
    byId('ir-title').replaceChildren(...(!pass ? [] : [`after ${pass.name}: `,
      ...['added', 'removed', 'changed'].flatMap((style) => [element('span', style, style), ' '])]));
    this.lists.ir.show(pass?.rows ?? []);
    byId('flow').replaceChildren();
    this.blocks = pass && this.showsFlow ? drawFlowGraph(pass.lines, (block) => this.chooseBlock(block)) : [];
    this.choose(this.position);
  }

  // Shows the IR after a pass, and scrolls to a change that it made: one at the chosen position, or else the first.
  stepTo(index) {
    this.showPass(index);
    const rows = this.lists.ir.items;
    const isChange = (row) => row.style && row.style !== 'heading';
    const here = rows.findIndex((row) => isChange(row) && liesWithin(row.position, this.position));
    this.lists.ir.reveal(here >= 0 ? here : rows.findIndex(isChange));
  }

  chooseBlock(block) {
    this.choose(block.lines.find((line) => line.position)?.position ?? null, 'flow');
    this.lists.ir.box.scrollTop = this.lists.ir.items.indexOf(block.heading) * CodeView.ROW_HEIGHT;
    this.markBlocks((other) => other === block);
  }

  markBlocks(isChosen) {
    for (const marked of byId('flow').querySelectorAll('.chosen')) marked.classList.remove('chosen');
    for (const {shape, arrows} of this.blocks.filter(isChosen)) for (const part of [shape, ...arrows]) part.classList.add('chosen');
  }

  // Highlights a position in every listing, and scrolls each to it, except for `source`, the pane that was clicked.
  choose(position, source) {
    this.position = position;
    const chain = [];
    for (let at = position; at; at = at.caller) chain.push(placeOf(at.method.name, at.bci, at.line));
    byId('position').textContent = byId('position').title =
        chain.join(', inlined into ') || 'Click a line to see what belongs to it in the other listings.';
    for (const [pane, list] of Object.entries(this.lists)) {
      const exact = list.items.findIndex((row) => row.position === position);
      const index = exact >= 0 ? exact : list.items.findIndex((row) => liesWithin(row.position, position));
      list.reveal(position && pane !== source ? index : -1);
    }
    const holds = (block) => block.lines.some((line) => liesWithin(line.position, position));
    this.markBlocks(holds);
    const first = source !== 'flow' && this.blocks.find(holds);
    if (first) byId('flow').scrollTo(first.x - byId('flow').clientWidth / 2, first.y - byId('flow').clientHeight / 3);
  }
}

