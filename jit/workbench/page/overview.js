// The top of the page: the command, the main figures, and where the CPU time went.

function showOverview() {
  byId('command').textContent = byId('command').title = ['moka', ...run.command.slice(1)].map(forShell).join(' ');
  const figures = [
    [duration(run.endMs - run.startMs), run.startMs < 1000 && run.isFromStart ? 'elapsed' : `from ${duration(run.startMs)} on`],
    [shownCompilations.length.toLocaleString('en'), 'compilations'],
    [exits.length.toLocaleString('en'), 'deoptimisations'],
    [duration(sum(pauses, (pause) => pause.duration_ms)), `in ${counted(pauses.length, 'pause')}`],
  ];
  byId('figures').append(...figures.map(([value, label]) => element('div', 'note', element('b', '', value), label)));

  const shares = [
    ...run.samples.byLevel.map((count, level) => (level === 0 ? ['interpreter', 'interpreter', count] : [`level ${level}`, `level${level}`, count])),
    ['compilers', 'compilers', run.samples.compilers],
    ['collector, VM and native', 'runtime', run.samples.runtime],
  ].filter(([, , count]) => count > 0);
  const parts = shares.map(([, color, count]) => {
    const part = element('div');
    Object.assign(part.style, {flex: count, background: `var(--${color})`});
    return part;
  });
  const lost = run.samples.lost ? ` (${run.samples.lost} more were lost)` : '';
  byId('shares').append(
      element('div', 'bar', ...parts),
      element('span', 'key note', `CPU time, from ${counted(totalSamples, 'sample')}${lost}:`),
      ...shares.map(([label, color, count]) => element('span', 'key', dot(color), `${label} ${percent(count, totalSamples)}`)));
}

