// The tables of a compilation's inlining decisions and allocations, and of a method's deoptimisations.

const FATES = {
  scalar: ['good', 'replaced by its fields'],
  stack: ['good', 'put on the stack'],
  partial: ['middling', 'made only where it escapes'],
  heap: ['bad', 'made in the heap'],
};

// Builds a table. Each row has its cells, and may have the id of a position, which a click passes to `open`.
function table(headings, rows, whenEmpty, open) {
  if (rows.length === 0) return element('p', 'note', whenEmpty);
  const body = element('tbody');
  for (const {cells, position} of rows) {
    const row = element('tr', '', ...cells.map((cell) => element('td', cell.length < 20 ? 'short' : '', cell)));
    if (position && open) Object.assign(row, {className: 'linked', title: 'Show in the code', onclick: () => open(position)});
    body.append(row);
  }
  return element('table', '', element('thead', '', element('tr', '', ...headings.map((it) => element('th', '', it)))), body);
}

function inliningTable(compilation, open) {
  const rows = compilation.calls.map(([depth, callee, bci, line, position, isInlined, reason]) => ({
    position,
    cells: [element('span', '', element('span', 'branches', `${'│ '.repeat(depth)}├ `), methods[callee].name),
            line >= 0 ? `line ${line}` : `bci ${bci}`, methods[callee].bytes,
            element('span', isInlined ? 'good' : 'bad', isInlined ? run.reasons[reason] : `not inlined: ${run.reasons[reason]}`)],
  }));
  return table(['Callee', 'Called at', 'Bytes', 'Decision'], rows, 'This code makes no calls.', open);
}

function allocationTable(compilation, open) {
  const rows = compilation.allocations.map(([className, method, bci, line, position, fate, reason]) => ({
    position,
    cells: [className, placeOf(methods[method].name, bci, line),
            element('span', '', element('span', FATES[fate][0], fate), element('br'), element('small', '', FATES[fate][1])), reason],
  }));
  const whenEmpty = compilation.level < 3 ? 'Escape analysis runs at levels 3 and 4.' : 'Escape analysis met no allocation here.';
  return table(['Class', 'Allocated in', 'Fate', 'Reason'], rows, whenEmpty, open);
}

// Builds the table of deoptimisations over all of a method's compilations. Equal ones share a row, with a count.
function exitTable(method) {
  const rows = new Map();
  for (const exit of method.compilations.flatMap((compilation) => compilation.exits)) {
    const cells = [`#${exit.id}, level ${exit.level}`, placeOf(exit.in, exit.bci, exit.line), causeOf(exit)];
    const key = JSON.stringify(cells);
    if (!rows.has(key)) rows.set(key, {cells: [duration(exit.ms), 0, ...cells]});
    rows.get(key).cells[1]++;
  }
  return table(['First at', 'Times', 'Code', 'Where', 'Trap'], [...rows.values()], 'This method was never deoptimised.');
}

