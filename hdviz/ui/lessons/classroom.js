window.hdvizClassroom ??= (() => {
  const find = (selector) => document.querySelector(selector);
  // These act on the frame that the server last heard of. So Play stops, and they wait for it.
  const waiting = ".st-key-lesson-answer button, .st-key-lesson-navigation a, .st-key-lesson-formulas button";
  document.addEventListener("click", async (event) => {
    const control = event.isTrusted && event.target.closest(waiting);
    const shown = control && find("[data-lesson-frame]");
    const chart = shown && window.hdvizCharts.get(shown.dataset.lessonStep);
    const behind = () => chart.unheard || find("[data-lesson-frame]")?.dataset.lessonFrame !== chart.frame;
    if (!chart || !behind()) return;
    event.preventDefault();
    event.stopPropagation();
    if (chart.timer) find(".st-key-lesson .play").click();
    for (let tries = 100; tries && behind(); tries--) await new Promise((go) => setTimeout(go, 30));
    control.dispatchEvent(new MouseEvent("click", event));
  }, true);

  let before;
  // On a phone Next is far below the new question, and the focus would stay on the old step's part.
  return (place) => {
    find(".stMain").scrollTo(0, 0);
    const start = find(".stMain h1");
    if (before && before !== place && !document.activeElement.closest(".st-key-detail-lessons")) {
      start?.setAttribute("tabindex", "-1");
      start?.focus({ preventScroll: true });
    }
    before = place;
  };
})();
