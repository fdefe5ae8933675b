// The tables of the whole run: what allocates, and what went wrong most.

const shareOfTime = (count) => percent(count, totalSamples);

// Why objects of a row are in the heap, by the code that has made most of them.
function reasonForBytes({level, fate, reason, compilation}) {
  if (level >= 3 && !compilation) return 'unknown: the report has no record of this compilation. -XX:Report keeps those from the start';
  if (reason === 'rarely made') reason = 'it does not escape, but few calls of the compiled method make it, so it has no room in the frame';
  if (level >= 3) return reason || 'made by the VM or an intrinsic, or too large for escape analysis';
  const maker = `made by ${level === 0 ? 'the interpreter' : `level ${level}`}, which has no escape analysis`;
  return fate ? `${maker}. In optimised code it is ${FATES[fate][1]}: ${reason}` : maker;
}

function allocatedBytes() {
  const sites = sitesIn(run.allocations, 'type', 'bytes', 'level', 'fate', 'reason');
  const total = sum(sites, ({bytes}) => bytes);
  const fateOf = ({level, fate}) => (level >= 3 && fate) || 'heap';
  return [note(`${megabytes(total)} in all, estimated from samples. An object that escape analysis removes is not counted.`), table([
    numberColumn('Bytes', ({bytes}) => bytes, megabytes),
    numberColumn('Share', ({bytes}) => bytes, (bytes) => percent(bytes, total)),
    siteColumn('Site', 'allocations'),
    {title: 'Class', value: ({type}) => withoutPackage(className(type)), cell: ({type}) => titled(className(type), element('span', '', withoutPackage(className(type))))},
    {title: 'Fate', value: fateOf, cell: (site) => fateCell(fateOf(site))},
    {title: 'Reason', value: reasonForBytes},
  ], sites, 'No allocation was sampled.', {order: -1})];
}

function allocatedClasses() {
  const byType = [...Map.groupBy(sitesIn(run.allocations, 'type', 'bytes'), ({type}) => type).values()].map((sites) => ({
    ...sites.reduce((most, site) => (site.bytes > most.bytes ? site : most)), all: sum(sites, ({bytes}) => bytes), count: sites.length,
  }));
  return [table([
    numberColumn('Bytes', ({all}) => all, megabytes),
    {title: 'Class', value: ({type}) => className(type)},
    numberColumn('Sites', ({count}) => count),
    siteColumn('Most at', 'allocations'),
  ], byType, 'No allocation was sampled.', {order: -1})];
}

// Equal deoptimisations share a row, with a count. `keyOf` says what else must be equal.
function exitTable(listed, keyOf, whenEmpty) {
  const groups = [...Map.groupBy(listed, (exit) => JSON.stringify([keyOf(exit), exit.in, exit.bci, exit.reason])).values()];
  const where = ({in: name, ...exit}) => `${withoutPackage(name.split('::')[0])}.${name.slice(name.indexOf('::') + 2)}, ${lineOf(exit)}`;
  const whereLink = (exit) => {
    const compilation = compilations.get(exit.id);
    const fields = compilation?.hasDump ? {tab: 'code', in: exit.in, bci: exit.bci} : {tab: 'deoptimizations'};
    return compilation ? link(() => address.of({view: 'method', code: exit.id, ...fields}), where(exit)) : where(exit);
  };
  return table([
    numberColumn('Times', (group) => group.length),
    {title: 'Where', value: ([exit]) => where(exit), cell: (group) => titled(group[0].in, element('span', '', whereLink(group.at(-1))))},
    {title: 'Cause', value: ([exit]) => causeOf(exit)},
    {title: 'Last in', value: (group) => group.at(-1).method, cell: (group) => `${withoutPackage(group.at(-1).method)} ${codeName(group.at(-1))}`},
    numberColumn('First at', ([exit]) => exit.ms, duration),
  ], groups, whenEmpty, {order: -1});
}

const deoptimizations = () => [exitTable(exits, () => null, 'No code was deoptimised.')];

function longestCompilations() {
  return [table([
    numberColumn('Took', (it) => it.duration_ms, duration),
    {title: 'Method', value: (it) => it.method.brief, cell: (it) => siteLink({compilation: it}, 'inlining', methodLabel(it.method))},
    numberColumn('Level', (it) => it.level),
    numberColumn('Bytecode', (it) => it.bytecode_bytes),
    numberColumn('Code', (it) => it.code_bytes),
    numberColumn('CPU in it', (it) => it.samples, shareOfTime),
    numberColumn('Began at', (it) => it.ms, duration),
    {title: 'Outcome', value: (it) => (it.reason ? `${it.outcome}: ${it.reason}` : it.outcome)},
  ], shownCompilations, 'Nothing was compiled.', {order: -1})];
}

function longestPauses() {
  const show = (pause) => link(() => address.changed({range: Timeline.rangeAround(pause).join('_')}), duration(pause.ms));
  return [table([
    numberColumn('Took', (it) => it.duration_ms, duration),
    {title: 'Began at', value: (it) => it.ms, cell: (it) => titled('Show on the timeline', show(it)), isNumber: true},
    {title: 'Kind', value: (it) => it.kind},
    {title: 'Cause', value: (it) => it.cause},
    numberColumn('Heap before', (it) => it.bytes_before, megabytes),
    numberColumn('Heap after', (it) => it.bytes_after, megabytes),
  ], pauses, 'The collector never paused the program.', {order: -1})];
}

function callsNotInlined() {
  return [note("Calls that compiled code really makes, by the CPU time in the callee's own code."), table([
    numberColumn('CPU in callee', ({samples}) => samples, shareOfTime),
    siteColumn('Call', 'inlining'),
    {title: 'Callee', value: ({callee}) => methods[callee].brief, cell: ({callee}) => methodLink(methods[callee])},
    numberColumn('Bytes', ({callee}) => methods[callee].bytes),
    {title: 'Not inlined because', value: ({reason}) => refusalOf(reason)},
    codeColumn,
  ], sitesIn(run.calls, 'callee', 'reason', 'samples'), 'No sample was in such a call.', {order: -1})];
}

function loopsNotVectorized() {
  const loops = sitesIn(run.loops, 'isVectorized', 'obstacle');
  const scalar = loops.filter(({isVectorized}) => !isVectorized);
  return [note(`Only level 4 vectorises, and only innermost loops. It has vectorised ${loops.length - scalar.length} of ${loops.length}.`), table([
    numberColumn('CPU in its method', ({method}) => method.self, shareOfTime),
    siteColumn('Loop', 'loops'),
    {title: 'Not vectorised because', value: ({obstacle}) => obstacle},
    codeColumn,
  ], scalar, 'There is no such loop.', {order: -1})];
}

