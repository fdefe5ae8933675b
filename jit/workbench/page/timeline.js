// Draws the timeline: one lane of compilations for each level, one of deoptimisations and one of pauses.

class Timeline {
  static LABEL_WIDTH = 110;
  static LANE_HEIGHT = 17;

  constructor(choose) {
    const atLevel = (level) => [...compilations.values()].filter((it) => it.level === level);
    this.lanes = [
      ...[1, 2, 3, 4].map((level) => ({label: `Level ${level}`, color: `level${level}`, items: atLevel(level)})),
      {label: 'Deoptimisations', color: 'deopt', items: exits},
      {label: 'Pauses', color: 'pause', items: eventsOf('collection')},
    ];
    Object.assign(this, {canvas: byId('timeline'), from: 0, to: run.endMs, method: null, drag: null});
    this.canvas.onpointerdown = ({offsetX, pointerId}) => {
      this.canvas.setPointerCapture(pointerId);
      this.drag = [offsetX, offsetX];
    };
    this.canvas.onpointermove = (pointer) => this.hover(pointer);
    this.canvas.onpointerleave = () => (byId('tooltip').hidden = true);
    this.canvas.onpointerup = (pointer) => this.release(pointer, choose);
    this.canvas.ondblclick = () => this.zoom(0, run.endMs);
    new ResizeObserver(() => this.draw()).observe(this.canvas);
    const lost = run.lostEvents ? ` The last ${counted(run.lostEvents, 'event')} did not fit.` : '';
    byId('timeline-note').textContent =
        `The chosen method's events are outlined. Click an event to open it, drag to zoom, double-click to see all.${lost}`;
  }

  get pixelsPerMs() { return (this.canvas.clientWidth - Timeline.LABEL_WIDTH) / Math.max(this.to - this.from, 0.01); }
  xOf(ms) { return Timeline.LABEL_WIDTH + (ms - this.from) * this.pixelsPerMs; }
  msAt(x) { return this.from + (x - Timeline.LABEL_WIDTH) / this.pixelsPerMs; }

  zoom(from, to) {
    Object.assign(this, {from: Math.max(from, 0), to});
    this.draw();
  }

  mark(method) {
    this.method = method;
    this.draw();
  }

  itemAt({offsetX, offsetY}) {
    const ms = this.msAt(offsetX);
    let [nearest, least] = [null, 4 / this.pixelsPerMs];
    for (const item of this.lanes[Math.floor(offsetY / Timeline.LANE_HEIGHT)]?.items ?? []) {
      const distance = Math.max(item.ms - ms, ms - item.ms - (item.duration_ms ?? 0), 0);
      if (distance < least) [nearest, least] = [item, distance];
    }
    return offsetX >= Timeline.LABEL_WIDTH ? nearest : null;
  }

  static describe(item) {
    const when = `at ${duration(item.ms)}`;
    if (item.event === 'compilation') return `${item.method.name}\n${item.outcome} ${when}, in ${duration(item.duration_ms)}`;
    if (item.event !== 'collection') return `${item.method}\n${causeOf(item)} ${when}, in ${placeOf(item.in, item.bci, item.line)}`;
    const megabytes = (bytes) => `${(bytes / 2 ** 20).toFixed(1)} MB`;
    return `${item.kind} collection (${item.cause}) ${when}\n` +
           `${duration(item.duration_ms)}, from ${megabytes(item.bytes_before)} to ${megabytes(item.bytes_after)}`;
  }

  hover(pointer) {
    const tooltip = byId('tooltip');
    const item = this.drag ? null : this.itemAt(pointer);
    tooltip.hidden = !item;
    if (this.drag) {
      this.drag[1] = pointer.offsetX;
      this.draw();
    } else if (item) {
      tooltip.textContent = Timeline.describe(item);
      tooltip.style.left = `${Math.min(pointer.clientX + 12, innerWidth - 530)}px`;
      tooltip.style.top = `${pointer.clientY + 16}px`;
    }
  }

  release(pointer, choose) {
    const [left, right] = (this.drag ?? [0, 0]).sort((a, b) => a - b);
    this.drag = null;
    if (right - left > 4) return this.zoom(this.msAt(left), this.msAt(right));
    const item = this.itemAt(pointer);
    if (compilations.has(item?.id)) choose(compilations.get(item.id), item.event === 'compilation' ? null : 'deoptimizations');
  }

  drawAxis(pen, color) {
    const bottom = this.lanes.length * Timeline.LANE_HEIGHT;
    const rough = 110 / this.pixelsPerMs;
    const step = [1, 2, 5, 10].map((factor) => factor * 10 ** Math.floor(Math.log10(rough))).find((it) => it >= rough);
    for (let tick = Math.ceil(this.from / step); tick * step < this.to; tick++) {
      const ms = Number((tick * step).toPrecision(10));
      pen.fillStyle = color('line');
      pen.fillRect(this.xOf(ms), 0, 1, bottom + 4);
      pen.fillStyle = color('faint');
      pen.fillText(step >= 100 ? `${ms / 1000} s` : `${ms} ms`, this.xOf(ms) + 3, bottom + 13);
    }
  }

  draw() {
    const {canvas} = this;
    const style = getComputedStyle(canvas);
    const color = (name) => style.getPropertyValue(`--${name}`);
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const pen = canvas.getContext('2d');
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = '12px system-ui, sans-serif';
    pen.strokeStyle = color('text');
    this.drawAxis(pen, color);
    const scale = this.pixelsPerMs;
    this.lanes.forEach((lane, index) => {
      const top = index * Timeline.LANE_HEIGHT;
      const boxOf = (item) => [Timeline.LABEL_WIDTH + (item.ms - this.from) * scale, top + 3,
                               Math.max((item.duration_ms ?? 0) * scale, 1.5), Timeline.LANE_HEIGHT - 6];
      pen.fillStyle = color(lane.color);
      for (const item of lane.items) pen.fillRect(...boxOf(item));
      for (const item of lane.items.filter(({id}) => compilations.get(id)?.method === this.method)) {
        const [x, y, width, height] = boxOf(item);
        pen.strokeRect(x - 1.5, y - 1.5, width + 3, height + 3);
      }
      pen.clearRect(0, top, Timeline.LABEL_WIDTH - 2, Timeline.LANE_HEIGHT);
      pen.fillStyle = color('text');
      pen.fillText(lane.label, 0, top + 13);
    });
    if (!this.drag) return;
    Object.assign(pen, {fillStyle: color('accent'), globalAlpha: 0.2});
    pen.fillRect(this.drag[0], 0, this.drag[1] - this.drag[0], canvas.clientHeight);
  }
}

