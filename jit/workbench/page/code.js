// Shows a compilation's bytecode, IR, LLVM IR and assembly side by side. Choosing a line highlights, in every listing,
// the lines that come from the same bytecode.

const CHANGE_SIGNS = {added: '+', removed: '−', changed: '~', moved: '↕'};

class CodeView {
  constructor() {
    const gutter = (text, width, style = '') => element('span', `gutter ${style}`, `${text ?? ''} `.padStart(width + 1));
    const samples = (row) => gutter(row.samples || '', 4, row.samples > 0 ? 'hot' : '');
    const content = ({text, style, remark}) => [
      element('span', style, text.replace(/\p{Cc}/gu, (control) => JSON.stringify(control).slice(1, -1))),
      remark ? element('span', 'remark', `  ; ${remark}`) : ''];
    const listing = (id, margin) => new Listing(id, (row) => [...margin(row), ...content(row)], (row) => this.choose(row.position, id));
    this.listings = {
      bytecode: listing('bytecode', (row) => [samples(row), gutter(row.line >= 0 ? row.line : '', 4), gutter(row.bci, 4), gutter(row.indent, 0)]),
      ir: listing('ir', () => []),
      llvm: listing('llvm', () => []),
      assembly: listing('assembly', (row) => [samples(row), gutter(row.address.slice(-4), 4)]),
    };
    Object.assign(this, {compilation: null, position: null, showsFlow: false, flow: new FlowGraph((block) => this.chooseBlock(block))});
    for (const pane of byId('panes').children) {
      pane.firstElementChild.append(button('Widen', ({target}) => (target.textContent = pane.classList.toggle('wide') ? 'Narrow' : 'Widen')));
    }
    byId('pass').onchange = () => this.stepTo(byId('pass').selectedIndex);
    byId('previous-pass').onclick = () => this.stepTo(byId('pass').selectedIndex - 1);
    byId('next-pass').onclick = () => this.stepTo(byId('pass').selectedIndex + 1);
  }

  // Shows the pass and the position that the address names, or else the last pass and the most sampled position.
  show(compilation, showsFlow) {
    if (compilation !== this.compilation) this.load(compilation);
    this.showsFlow = showsFlow;
    const {dump} = this;
    const isHidden = {flow: !showsFlow, llvm: showsFlow || dump.llvm.length === 0, assembly: showsFlow || dump.assembly.length === 0};
    for (const [name, hidden] of Object.entries(isHidden)) {
      const pane = Object.assign(byId(`${name}-pane`), {hidden});
      if (hidden && pane.classList.contains('wide')) pane.firstElementChild.lastElementChild.click();
    }
    const isNamed = (it) => it?.method.name === address.get('in') && it.bci === address.number('bci');
    this.position = dump.positions[address.number('at')] ?? dump.positions.find(isNamed) ??
                    dump.positions.reduce((best, it) => (it?.samples > (best?.samples ?? 0) ? it : best), null);
    this.showPass((address.number('pass') ?? Infinity) - 1);
  }

  load(compilation) {
    Object.assign(this, {compilation, dump: new Dump(compilation)});
    for (const pane of ['bytecode', 'llvm', 'assembly']) this.listings[pane].show(this.dump[pane]);
    for (const listing of Object.values(this.listings)) listing.box.scrollTo(0, 0);
    const changes = (rows) => Object.entries(CHANGE_SIGNS).map(([style, sign]) => {
      const count = rows.filter((row) => row.style === style && row.node >= 0).length;
      return count > 0 ? ` ${sign}${count}` : '';
    }).join('');
    byId('pass').replaceChildren(...this.dump.passes.map(({name, rows}, index) => element('option', '', `${index + 1}. ${name} ${changes(rows)}`)));
  }

  showPass(wanted) {
    const index = (byId('pass').selectedIndex = clamp(wanted, 0, this.dump.passes.length - 1));
    const pass = this.dump.passes[index];
    byId('ir-title').replaceChildren(...(!pass ? [] : [`after ${pass.name}: `, ...Object.keys(CHANGE_SIGNS).flatMap((style) => [element('span', style, style), ' '])]));
    this.listings.ir.show(pass?.rows ?? []);
    this.flow.show(pass && this.showsFlow ? pass.lines : []);
    this.highlight(this.position);
  }

  // Shows the IR after a pass, and scrolls to a change that it made: one at the chosen position, or else the first.
  stepTo(index) {
    this.showPass(index);
    address.note({pass: byId('pass').selectedIndex + 1});
    const {rows} = this.listings.ir;
    const isChange = (row) => row.style in CHANGE_SIGNS;
    const here = rows.findIndex((row) => isChange(row) && liesWithin(row.position, this.position));
    this.listings.ir.reveal(here >= 0 ? here : rows.findIndex(isChange));
  }

  chooseBlock(block) {
    this.choose(block.lines.find((line) => line.position)?.position ?? null, 'flow');
    this.listings.ir.box.scrollTop = this.listings.ir.rows.indexOf(block.heading) * Listing.ROW_HEIGHT;
    this.flow.mark((other) => other === block);
  }

  choose(position, source) {
    address.note({at: position && this.dump.positions.indexOf(position), in: null, bci: null});
    this.highlight(position, source);
  }

  // Highlights a position in every listing, and scrolls each to it, except for `source`, where the user has chosen it.
  highlight(position, source) {
    this.position = position;
    const chain = [];
    for (let at = position; at; at = at.caller) chain.push(`${at.method.brief}, ${lineOf(at)}`);
    byId('position').textContent = byId('position').title =
        chain.join(', inlined into ') || 'Choose a line to see what belongs to it in the other listings.';
    for (const [pane, listing] of Object.entries(this.listings)) {
      listing.mark((row) => (!liesWithin(row.position, position) ? '' : row.position === position ? 'chosen' : 'within'));
      if (!position || pane === source) continue;
      const exact = listing.rows.findIndex((row) => row.position === position);
      listing.reveal(exact >= 0 ? exact : listing.rows.findIndex((row) => liesWithin(row.position, position)));
    }
    const holds = (block) => block.lines.some((line) => liesWithin(line.position, position));
    this.flow.mark(holds);
    if (source !== 'flow') this.flow.reveal(this.flow.blocks.find(holds));
  }
}

