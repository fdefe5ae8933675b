// The searchable list of methods, and the views of the chosen method and compilation.

const METHOD_TABS = {code: 'Code', flow: 'Control flow', inlining: 'Inlining', allocations: 'Allocations', loops: 'Loops', deoptimizations: 'Deoptimisations'};
const DECISION_TABLES = {inlining: inliningTable, allocations: allocationTable, loops: loopTable, deoptimizations: methodExitTable};
const METHODS_LISTED = 200;

class MethodView {
  constructor() {
    this.code = new CodeView();
    this.all = methods.filter((method) => method.compilations.length > 0 || method.total > 0)
        .sort((a, b) => b.inOwnCode - a.inOwnCode || b.self - a.self || b.level - a.level);
    byId('search').oninput = () => {
      address.note({search: byId('search').value});
      this.list();
    };
  }

  static bestCompilationOf(method) {
    return method?.compilations.toSorted((a, b) => b.hasDump - a.hasDump || b.samples - a.samples || b.level - a.level || b.id - a.id)[0];
  }

  entryFor(method) {
    const facts = [percent(method.inOwnCode, totalSamples), method.level && `level ${method.level}`,
                   method.compilations.some(({hasDump}) => hasDump) && 'dumps', method.package];
    const entry = link(
        () => address.of({view: 'method', method: method.id, tab: address.get('tab')}),
        element('b', '', method.brief), element('small', '', method.parameters), element('br'),
        element('small', '', facts.filter(Boolean).join(', ')));
    return Object.assign(entry, {title: method.title, method});
  }

  // The list is made anew only for a new search, so that it keeps its place while the user goes through it.
  list() {
    const search = (byId('search').value = address.get('search') ?? '');
    if (search !== this.search) {
      const found = search ? this.all.filter((method) => matches(method, search)) : this.all;
      const part = found.length > METHODS_LISTED ? `The first ${METHODS_LISTED} of ` : '';
      byId('method-count').textContent = `${part}${counted(found.length, 'method')}, by CPU time in their own compiled code`;
      byId('methods').replaceChildren(...found.slice(0, METHODS_LISTED).map((method) => this.entryFor(method)));
      byId('methods').scrollTop = 0;
      this.search = search;
    }
    for (const entry of byId('methods').children) entry.ariaCurrent = entry.method === this.method ? 'true' : null;
  }

  chipFor(compilation) {
    const {id, level, loop_bci: loop, outcome, samples} = compilation;
    const chip = link(() => address.of({view: 'method', code: id, tab: address.get('tab')}), dot(`level${level}`),
                      `#${id} level ${level}${loop === null ? '' : `, loop at ${loop}`} `,
                      element('small', '', outcome === 'installed' ? percent(samples, totalSamples) : outcome));
    chip.title = `Compiled at ${duration(compilation.ms)} in ${duration(compilation.duration_ms)}: ` +
                 (compilation.reason ?? `${counted(compilation.code_bytes, 'byte')} of code`) + (compilation.hasDump ? '' : ', no dumps');
    chip.classList.toggle('plain', !compilation.hasDump);
    return markedAs(compilation === this.compilation, chip);
  }

  // A hidden class has its address in its name, and another in the next run.
  howToGetDumps() {
    const rule = run.filter ? `Only methods that match ${run.filter} have dumps.` : 'Only the most used optimised code has dumps.';
    const filter = this.method.name.replace(/(?:\$\d+)?\/0x\w+::/, '*::');
    return element('p', '', `${rule} For this method, run again with `, element('code', '', forShell(`-XX:PrintFilter=${filter}`)), '.');
  }

  withoutCompilation() {
    if (!this.method) return [note('No method was compiled or sampled in this run.')];
    const inlinedInto = new Set();
    for (let node of stacks.filter(({frame, inlined}) => frame === this.method && inlined > 0)) {
      while (node.parent && node.inlined > node.compiled) node = node.parent;
      if (node.frame !== this.method && node.frame instanceof Method) inlinedInto.add(node.frame);
    }
    return [note(run.isFromStart ? 'This method has no compiled code of its own.' : 'This method was not compiled while the report was gathered.'),
            ...[...inlinedInto].map((caller) => element('p', '', 'It is inlined into ', methodLink(caller)))];
  }

  show() {
    const named = compilations.get(address.number('code'));
    const method = named?.method ?? methods[address.number('method')] ?? this.all.find((it) => it.compilations.some(({hasDump}) => hasDump)) ?? this.all[0];
    const compilation = named ?? MethodView.bestCompilationOf(method);
    Object.assign(this, {method, compilation});
    this.list();
    byId('method-name').replaceChildren(...(method ? [method.name, element('small', '', `${method.parameters}, ${counted(method.bytes, 'byte')}`)] : []));
    replaceKeepingFocus(byId('compilations'), method?.compilations.map((it) => this.chipFor(it)) ?? []);
    const tab = showTabs('tabs', 'tab', METHOD_TABS, (key) => address.changed({tab: key, sort: null}));
    const showsDump = !DECISION_TABLES[tab] && compilation?.hasDump;
    byId('tabs').hidden = !compilation;
    byId('dump-view').hidden = !showsDump;
    byId('table-view').hidden = showsDump;
    if (showsDump) return this.code.show(compilation, tab === 'flow');
    byId('table-view').replaceChildren(...(!compilation ? this.withoutCompilation()
      : [...(compilation.hasDump ? [] : [this.howToGetDumps()]), DECISION_TABLES[tab]?.(compilation) ?? '']));
    const row = byId('table-view').querySelector('tr.chosen');
    byId('table-view').scrollTop = row ? row.offsetTop - byId('table-view').clientHeight / 3 : 0;
  }
}

