// The tables of one compilation's decisions. The row of the position in the address is highlighted.

function decisionTable(columns, rows, whenEmpty) {
  return table(columns, rows, whenEmpty, {isChosen: ({position}) => position === address.number('at')});
}

function inliningTable(compilation) {
  const decision = ({isInlined, reason}) => (isInlined ? run.reasons[reason] : `not inlined: ${refusalOf(run.reasons[reason])}`);
  const callee = (call) => (compilation.hasDump ? siteLink(call, 'inlining', methodLabel(methods[call.callee])) : methodLink(methods[call.callee]));
  return decisionTable([
    {title: 'Callee', value: (call) => methods[call.callee].brief,
     cell: (call) => element('span', '', element('span', 'branches', `${'│ '.repeat(call.depth)}├ `), callee(call))},
    {title: 'Called at', value: ({line}) => line, cell: lineOf, isNumber: true},
    numberColumn('Bytes', (call) => methods[call.callee].bytes),
    {title: 'Decision', value: decision, cell: (call) => element('span', call.isInlined ? 'good' : 'bad', decision(call))},
  ], decisionsOf(compilation).calls, 'This code makes no calls.');
}

function allocationTable(compilation) {
  return decisionTable([
    siteColumn('Allocated in', 'allocations'),
    {title: 'Class', value: ({type}) => className(type)},
    {title: 'Fate', value: ({fate}) => fate, cell: ({fate}) => element('span', '', fateCell(fate), element('br'), element('small', '', FATES[fate][1]))},
    {title: 'Reason', value: ({reason}) => run.reasons[reason]},
  ], decisionsOf(compilation).allocations,
  compilation.level < 3 ? 'Escape analysis runs at levels 3 and 4.' : 'Escape analysis met no allocation here.');
}

function loopTable(compilation) {
  const outcome = ({obstacle}) => (obstacle ? `not vectorised: ${obstacle}` : 'vectorised');
  return decisionTable([
    siteColumn('Loop', 'loops'),
    {title: 'Outcome', value: outcome, cell: (loop) => element('span', loop.obstacle ? 'bad' : 'good', outcome(loop))},
  ], decisionsOf(compilation).loops, compilation.level < 4 ? 'Only level 4 vectorises loops.' : 'The vectoriser met no loop here.');
}

function methodExitTable({method}) {
  return exitTable(method.compilations.flatMap((it) => it.exits), (exit) => exit.id, 'This method was never deoptimised.');
}

