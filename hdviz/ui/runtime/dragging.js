// Streamlit's slider is silent until it is released. This reports a live one's thumbs meanwhile,
// one request at a time, so that a slow server or screen sets the pace and nothing piles up.
const REST_MS = 200;

function listen(drag) {
  let slider = null, sent = "", waiting = false, timer;
  const thumbs = () => [...slider.querySelectorAll("[type=range]")].map((each) => each.valueAsNumber);
  const report = (phase) => {
    clearTimeout(timer);
    [sent, waiting] = [`${thumbs()}`, phase === "moving"];
    document.body.toggleAttribute("data-moving", waiting);
    drag.send("move", { phase, slider: slider.className.match(/st-key-live-(\S+)/)[1], thumbs: thumbs() });
  };
  let moved = false;
  addEventListener("pointerdown", ({ target }) => {
    slider ??= target.closest("[class*=st-key-live-]");
    if (slider && !moved) sent = `${thumbs()}`;
  }, true);
  // After Streamlit's own handler, whose last value then travels in the same message.
  const release = () => setTimeout(() => {
    if (moved) report("released");
    [slider, moved] = [null, false];
  });
  for (const type of ["pointerup", "pointercancel"]) addEventListener(type, release, true);
  new MutationObserver((changes) => {
    if (!slider) return;
    if (waiting && changes.some(({ addedNodes }) => [...addedNodes].some((node) => node.matches?.("[data-followed], :has([data-followed])")))) {
      waiting = false;
      timer = setTimeout(report, REST_MS, "resting");
    }
    if (!waiting && `${thumbs()}` !== sent) (moved = true), report("moving");
  }).observe(document.body, { subtree: true, childList: true, attributeFilter: ["aria-valuetext"] });
}

export default function ({ setTriggerValue }) {
  if (!window.hdvizDrag) listen((window.hdvizDrag = {}));
  window.hdvizDrag.send = setTriggerValue;
}
