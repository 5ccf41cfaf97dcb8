// Runs once for each step. On a phone, Next is far below the new question.
document.querySelector(".stMain").scrollTo(0, 0);

// A clicker sends these keys. Streamlit's own shortcuts stop while the slider has the focus.
window.hdvizClicker ??= (event) => {
  const move = { PageUp: "Back", PageDown: "Next" }[event.key];
  const button = move && document.querySelector(`.st-key-lesson-${move} button`);
  if (!button || new URLSearchParams(location.search).get("present") !== "1") return;
  event.preventDefault();
  button.click();
};
window.addEventListener("keydown", window.hdvizClicker);

// A picture that is left while it plays must not report its frame to the next step.
window.hdvizLeaving ??= ({ target }) => {
  if (!target.closest?.("a, .st-key-lesson-Back, .st-key-lesson-Next, .st-key-lessons [aria-checked=false]")) return;
  window.hdvizCharts?.forEach((chart) => (chart.timer = clearInterval(chart.timer)));
};
window.addEventListener("click", window.hdvizLeaving, true);
