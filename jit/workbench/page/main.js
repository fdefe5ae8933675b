// The page's entry point: shows the view that the address names, and again whenever that changes.

const VIEWS = {time: 'CPU time', allocations: 'Allocations', problems: 'Problems', method: 'Methods and code'};
const FINDINGS = {
  time: {flames: ['Flame graph', flameGraph], tree: ['Call tree', callTree], hottest: ['Hottest methods', hottestMethods]},
  allocations: {sites: ['By site', allocatedBytes], classes: ['By class', allocatedClasses]},
  problems: {
    deoptimizations: ['Deoptimisations', deoptimizations],
    compilations: ['Longest compilations', longestCompilations],
    pauses: ['Longest pauses', longestPauses],
    calls: ['Calls not inlined', callsNotInlined],
    loops: ['Loops not vectorised', loopsNotVectorized],
  },
};

const timeline = new Timeline();
const methodView = new MethodView();

function showFindings(view) {
  const titles = Object.fromEntries(Object.entries(FINDINGS[view]).map(([key, [title]]) => [key, title]));
  const tab = showTabs('finding-tabs', 'tab', titles, (key) => address.of({view, tab: key}));
  const hadFocus = byId('finding').contains(document.activeElement);
  byId('finding').replaceChildren(...FINDINGS[view][tab][1]());
  if (hadFocus) byId('finding').querySelector('[data-node]')?.focus({preventScroll: true});
}

function showAddress() {
  const view = showTabs('views', 'view', VIEWS, (key) => address.of({view: key}));
  const cameFromFindings = byId('finding').contains(document.activeElement);
  byId('findings').hidden = view === 'method';
  byId('method-view').hidden = view !== 'method';
  if (view === 'method') methodView.show();
  else showFindings(view);
  if (view === 'method' && cameFromFindings) byId('tabs').querySelector('[aria-current]').focus({preventScroll: true});
  timeline.show(view === 'method' ? methodView.method : null);
  return view;
}

// Code gets the whole window, unless the user is going through the timeline. A pause's row leads to the timeline.
function scrollFor(view, {oldURL}) {
  const rangeChanged = new URLSearchParams(oldURL.split('#')[1]).get('range') !== address.get('range');
  if (rangeChanged) scrollTo(0, 0);
  else if ((view === 'method' && !timeline.keepsScroll) || byId('views').getBoundingClientRect().top < 0) byId('views').scrollIntoView();
  timeline.keepsScroll = false;
}

showOverview();
showAddress();
addEventListener('hashchange', (event) => scrollFor(showAddress(), event));
