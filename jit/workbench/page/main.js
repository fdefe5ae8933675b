// The page's entry point: the searchable list of methods, and the views of the chosen compilation.

const chosen = {compilation: null, view: 'code'};
const codeView = new CodeView();
const timeline = new Timeline(choose);

const methodList = new List('methods', 40, (method) => {
  const hasDump = method.compilations.some((compilation) => compilation.hasDump);
  const row = element('div', method === chosen.compilation?.method ? 'chosen' : '',
                      element('b', '', method.member), element('span', '', percent(method.samples, totalSamples)),
                      element('small', '', method.owner), element('small', '', `${hasDump ? 'dumps, ' : ''}level ${method.level}`));
  row.title = method.name + method.descriptor;
  row.onclick = () => chooseMethod(method);
  return row;
});

function search() {
  const words = byId('search').value.toLowerCase().split(/\s+/);
  const found = hotMethods.filter((method) => words.every((word) => method.name.toLowerCase().includes(word)));
  byId('method-count').textContent = `${counted(found.length, 'compiled method')}, by CPU time`;
  methodList.show(found);
}

function chooseMethod(method) {
  const ranked = [...method.compilations].sort((a, b) => b.hasDump - a.hasDump || b.samples - a.samples || b.level - a.level || b.id - a.id);
  choose(ranked[0]);
}

function compilationButton(compilation) {
  const {id, level, loop_bci: loop, outcome, samples} = compilation;
  const button = element('button', compilation === chosen.compilation ? 'chosen' : '', dot(`level${level}`),
                         `#${id} level ${level}${loop === null ? '' : `, loop at ${loop}`} `,
                         element('small', '', outcome === 'installed' ? percent(samples, totalSamples) : outcome));
  button.title = `Compiled at ${duration(compilation.ms)} in ${duration(compilation.duration_ms)}: ` +
                 (compilation.reason ?? `${counted(compilation.code_bytes, 'byte')} of code`) + (compilation.hasDump ? '' : ', no dumps');
  button.classList.toggle('plain', !compilation.hasDump);
  button.onclick = () => choose(compilation);
  return button;
}

function choose(compilation, view) {
  const {method} = compilation;
  chosen.compilation = compilation;
  byId('method-name').replaceChildren(method.name, ' ', element('small', '', `${method.descriptor}, ${counted(method.bytes, 'byte')}`));
  byId('compilations').replaceChildren(...method.compilations.map(compilationButton));
  methodList.reveal(methodList.items.indexOf(method));
  timeline.mark(method);
  showView(view ?? chosen.view);
}

function openPosition(id) {
  showView('code');
  codeView.choose(codeView.dump.positions[id]);
}

function showView(view) {
  const {compilation} = chosen;
  chosen.view = view;
  for (const tab of byId('tabs').children) tab.classList.toggle('chosen', tab.dataset.view === view);
  const showsDump = (view === 'code' || view === 'flow') && compilation.hasDump;
  byId('dump-view').hidden = !showsDump;
  byId('table-view').hidden = showsDump;
  if (showsDump) return codeView.show(compilation, view === 'flow');
  const open = compilation.hasDump ? openPosition : null;
  const rule = run.filter ? `Only methods that match ${run.filter} have dumps.` : 'Only the most used optimised code of the hottest methods has dumps.';
  byId('table-view').replaceChildren(
      view === 'inlining' ? inliningTable(compilation, open)
      : view === 'allocations' ? allocationTable(compilation, open)
      : view === 'deoptimizations' ? exitTable(compilation.method)
      : element('p', '', `${rule} For this one, run again with `, element('code', '', `-XX:PrintFilter=${compilation.method.name}`), '.'));
  byId('table-view').scrollTop = 0;
}

showOverview();
byId('search').oninput = search;
for (const tab of byId('tabs').children) tab.onclick = () => showView(tab.dataset.view);
search();
if (hotMethods.length > 0) {
  chooseMethod(hotMethods.find((method) => method.compilations.some((it) => it.hasDump)) ?? hotMethods[0]);
} else {
  byId('method').replaceChildren(element('p', 'note', 'No method was compiled in this run.'));
}
