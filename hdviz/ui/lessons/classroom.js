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
