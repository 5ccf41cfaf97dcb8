// A clicker sends these keys. Streamlit's own shortcuts stop while the slider has the focus.
window.hdvizClicker ??= (event) => {
  const move = { PageUp: "Back", PageDown: "Next" }[event.key];
  const control = move && document.querySelector(`.st-key-lesson-${move} button, .st-key-to-the-lesson a`);
  if (!control || new URLSearchParams(location.search).get("present") !== "1") return;
  event.preventDefault();
  control.click();
};
window.addEventListener("keydown", window.hdvizClicker);
