// Keeps one Plotly plot alive for each chart, so that an update never blanks it or loses its zoom.
// Frames get a native slider: it redraws while dragged, and works by keyboard and touch.
const charts = (window.hdvizCharts ??= new Map());

function loadPlotly(src) {
  return (window.hdvizPlotly ??= new Promise((resolve) => {
    const onload = () => resolve(window.Plotly);
    document.head.append(Object.assign(document.createElement("script"), { src, onload }));
  }));
}

// What is on screen: the slider's frame, with the visitor's zoom and camera.
function shown(chart) {
  const { figure } = chart;
  const frame = figure.frames?.find(({ name }) => name === (charts.get(chart.follows) ?? chart).frame);
  const { template, meta } = figure.layout;
  const { data, layout } = structuredClone(frame ? { data: frame.data, layout: { template, ...frame.layout } } : { data: figure.data, layout: figure.layout });
  // The visitor's zoom outranks a range that the server has moved, until the axis means another
  // thing. A vertical zoom was chosen for the curves along the horizontal axis, so goes with that too.
  layout.uirevision ??= "kept";
  const meaning = ({ uirevision, type, title } = {}) => `${uirevision} ${type} ${title?.text?.replace(/at p = .*/, "")}`;
  const along = meaning(layout.xaxis);
  for (const name of Object.keys(layout).filter((key) => /^.axis/.test(key))) {
    const [axis, zoom] = [layout[name], chart.zoom[name]];
    axis.uirevision = `${along} ${meaning(axis)}`;
    if (axis.uirevision === zoom?.revision) Object.assign(axis, { range: [...zoom.range], autorange: false });
    else delete chart.zoom[name];
  }
  // Plotly notes a 3-D camera at the release, while it is still gliding, and would jump back there.
  const camera = chart.plot._fullLayout?.scene?._scene?.getCamera();
  if (camera && layout.scene) layout.scene.camera = camera;
  return { data, layout, position: frame && `${meta.slider} = ${frame.name}` };
}

function showSlider(chart) {
  const { frames, layout: { meta } } = chart.figure;
  const part = (name) => chart.root.querySelector(name);
  const index = frames && !chart.follows ? frames.findIndex(({ name }) => name === chart.frame) : -1;
  part(".slider").hidden = index < 0 || frames.length < 2;
  part(".caption").textContent = meta?.captions?.[index] ?? "";
  if (index < 0) return;
  Object.assign(part(".slider input"), { max: frames.length - 1, value: index, ariaLabel: meta.slider, ariaValueText: chart.frame });
  part("output").textContent = `${meta.slider} = ${chart.frame}`;
}

async function draw(chart) {
  if (!chart.plot?.isConnected || !chart.figure) return;
  showSlider(chart);
  chart.seen = `${chart.digest} ${chart.frame}`;
  if (chart.waiting) return;
  chart.waiting = true;
  const Plotly = await window.hdvizPlotly;
  chart.waiting = false;
  charts.forEach((other) => other.follows === chart.name && draw(other));
  const { data, layout } = shown(chart);
  const { color, fontFamily } = getComputedStyle(chart.root);
  layout.font = { color, family: fontFamily };
  // A finger on a flat chart should scroll the page.
  if (matchMedia("(pointer: coarse)").matches && !layout.scene) layout.dragmode = false;
  chart.root.querySelector(".reset").hidden = !Object.keys(chart.zoom).length;
  const fresh = !chart.plot.on;
  await Plotly.react(chart.plot, data, layout, { displayModeBar: false, doubleClick: false, showTips: false });
  if (fresh) listen(chart);
  chart.root.dataset.drawn = "";
  chart.root.querySelector(".tools").disabled = false;
}

function download(chart, format) {
  const boxes = [...chart.root.querySelectorAll(".size input")];
  if (!boxes.every((box) => box.reportValidity())) return;
  const [width, height] = boxes.map((box) => box.valueAsNumber);
  const { data, layout, position } = shown(chart);
  Object.assign(layout, { paper_bgcolor: "#fff", plot_bgcolor: "#fff", font: { color: "#222" } });
  // The slider is not part of the picture, so its value has to be.
  if (position && !JSON.stringify([data, layout]).includes(`at ${position}`)) layout.xaxis.title = { ...layout.xaxis.title, text: `${layout.xaxis.title?.text ?? ""}, at ${position}` };
  window.Plotly.downloadImage({ data, layout }, { format, filename: `hdviz-${chart.name}`, width, height, scale: format === "png" ? 2 : 1 });
}

function listen(chart) {
  const reset = chart.root.querySelector(".reset");
  chart.plot.on("plotly_click", ({ points: [{ x, y }] }) => chart.clickable && chart.send("click", { x, y, frame: chart.frame }));
  chart.plot.on("plotly_relayout", (changes) => {
    for (const [name] of Object.keys(changes).filter((key) => key.includes("axis") && key.includes(".range")).map((key) => key.split("."))) {
      const { range, uirevision: revision } = chart.plot.layout[name];
      chart.zoom[name] = { range: [...range], revision };
      reset.hidden = false;
    }
  });
  reset.onclick = () => {
    chart.zoom = {};
    window.Plotly.purge(chart.plot);
    draw(chart);
  };
  chart.plot.on("plotly_doubleclick", reset.onclick);
}

function wireSlider(chart, root) {
  const [slider, play] = [root.querySelector(".slider input"), root.querySelector(".play")];
  const report = () => chart.linked && root.isConnected && chart.send("frame", { frame: chart.frame, move: chart.unheard, digest: chart.digest });
  // The server works such a frame out only when it is asked for.
  const pending = () => chart.figure.layout.meta.pending?.includes(chart.frame);
  const step = (index) => {
    // Until the server has heard of this move, whatever position it sends is an older one.
    Object.assign(chart, { frame: chart.figure.frames[index].name, unheard: `${Math.random()}` });
    clearTimeout(chart.report);
    if (pending()) report();
    draw(chart);
  };
  const stop = () => {
    clearInterval(chart.timer);
    [chart.timer, play.textContent] = [null, "Play"];
    chart.report = setTimeout(report, 100);
  };
  slider.oninput = () => step(slider.valueAsNumber);
  slider.onchange = stop;
  play.onclick = () => {
    if (chart.timer) return stop();
    const { frames, layout: { meta } } = chart.figure;
    const end = meta.stop ? frames.findIndex(({ name }) => name === meta.stop) : frames.length - 1;
    step(slider.valueAsNumber < end ? slider.valueAsNumber : 0);
    play.textContent = "Pause";
    const next = () => {
      if (root.isConnected && pending()) return;
      if (root.isConnected && slider.valueAsNumber < end) step(slider.valueAsNumber + 1);
      if (slider.valueAsNumber >= end || !root.isConnected) stop();
    };
    chart.timer = setInterval(next, Math.min(700, 7000 / end));
  };
}

function mount(chart, root) {
  clearInterval(chart.timer);
  Object.assign(chart, { root, plot: root.querySelector(".plot"), zoom: {}, seen: null, unheard: null, timer: null });
  wireSlider(chart, root);
  const size = root.querySelector(".size");
  root.querySelector(".sizing").onclick = () => (size.hidden = !size.hidden);
  for (const button of root.querySelectorAll("[data-format]")) button.onclick = () => download(chart, button.dataset.format);
  new ResizeObserver(() => chart.plot.on && chart.plot.offsetWidth && window.Plotly.Plots.resize(chart.plot)).observe(chart.plot);
  // For a presenter's chart, which fills the screen from here down.
  const main = root.closest(".stMain");
  const place = () => root.style.setProperty("--top", `${chart.plot.getBoundingClientRect().top + main.scrollTop}px`);
  new ResizeObserver(() => requestAnimationFrame(place)).observe(root.closest(".stMainBlockContainer"));
  // A change of theme reaches us only as a change of the inherited colour.
  root.ontransitionend = ({ target }) => target === root && draw(chart);
}

// Takes up the figure that the page carries for this chart. Charts out of view wait their turn.
function update(chart) {
  const carrier = document.querySelector(`[data-figure="${chart.name}"]`);
  if (!carrier) return;
  const { digest, start, heard } = carrier.dataset;
  // It comes empty when we hold that figure already.
  if (digest !== chart.digest && carrier.textContent) Object.assign(chart, { digest, figure: JSON.parse(carrier.textContent) });
  if (heard === chart.unheard) chart.unheard = null;
  if (!chart.unheard || !chart.figure?.frames?.some(({ name }) => name === chart.frame)) chart.frame = start;
  if (chart.seen === `${chart.digest} ${chart.frame}`) return;
  clearTimeout(chart.later);
  // In a drag the next move is sent first, so that the server works while this frame is drawn.
  if (document.body.hasAttribute("data-moving")) chart.later = setTimeout(draw, 10, chart);
  else if (chart.root === document.querySelector(".hdviz-chart")) draw(chart);
  else chart.later = setTimeout(draw, chart.root.getBoundingClientRect().top < innerHeight ? 30 : 400, chart);
}

window.hdvizWatcher ??= new MutationObserver((changes) => {
  for (const node of changes.flatMap(({ addedNodes }) => [...addedNodes])) {
    const carriers = node.dataset?.figure ? [node] : (node.querySelectorAll?.("[data-figure]") ?? []);
    for (const { dataset } of carriers) charts.has(dataset.figure) && update(charts.get(dataset.figure));
  }
});
window.hdvizWatcher.observe(document.body, { childList: true, subtree: true });

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".hdviz-chart");
  const chart = Object.assign(charts.get(data.name) ?? {}, data, { send: setTriggerValue });
  charts.set(data.name, chart);
  loadPlotly(data.script);
  root.style.setProperty("--height", data.height);
  root.querySelector(".tools").hidden = !data.downloads;
  if (root !== chart.root) mount(chart, root);
  update(chart);
}
