// Keeps the browser's own ways of moving about true to the address, which holds the model.
(() => {
  if (window.hdvizAddress) return;
  window.hdvizAddress = true;
  const listen = (types, act) => types.forEach((type) => addEventListener(type, act, true));
  const MENU = "a[data-testid^=stTopNav], a[data-testid=stSidebarNavLink]";
  const DOWNLOAD = "[data-testid=stDownloadButton] button, [data-format]";
  const WAITING = `${DOWNLOAD}, ${MENU}, a[data-testid=stPageLink-NavLink]`;

  // The menu's links carry the model, for a new tab or a copied link.
  const carry = () => document.querySelectorAll(MENU).forEach((link) => (link.search = location.search));
  listen(["popstate", "pointerover", "focusin"], carry);
  const elsewhere = ({ ctrlKey, metaKey, shiftKey }) => ctrlKey || metaKey || shiftKey;
  listen(["click"], (event) => elsewhere(event) && event.target.closest(MENU) && event.stopPropagation());
  carry();

  // Streamlit adds the page and the query to the history separately. One action is one entry.
  let acted = false;
  listen(["pointerdown", "keydown", "input"], () => (acted = true));
  listen(["popstate"], () => (acted = false));
  const [push, replace] = [history.pushState, history.replaceState];
  history.replaceState = (...entry) => (replace.apply(history, entry), carry());
  history.pushState = (...entry) => {
    (acted ? push : replace).apply(history, entry);
    acted = false;
    carry();
  };

  // A box hands over its value only as it is left, so a download or a change of page must
  // wait for the run that follows.
  let typedIn = null, leftAt = -Infinity;
  const BOX = ":is([type=text], [type=number], textarea):not(.hdviz-chart *)";
  listen(["input"], ({ target }) => target.matches(BOX) && (typedIn = target));
  listen(["focusout", "keydown"], ({ target, key = "Enter" }) => {
    if (target === typedIn && key === "Enter") [typedIn, leftAt] = [null, performance.now()];
  });
  const pause = () => new Promise((resume) => setTimeout(resume, 100));
  const busy = () => !document.querySelector("[data-test-script-state=notRunning]");
  listen(["click"], async (event) => {
    const button = event.isTrusted && !elsewhere(event) && event.target.closest(WAITING);
    if (button) typedIn?.blur();
    const since = () => performance.now() - leftAt;
    if (!button || since() > (busy() ? 10000 : 500)) return;
    event.stopPropagation();
    event.preventDefault();
    const alike = () => [...document.querySelectorAll(WAITING)].filter((each) => each.textContent === button.textContent);
    const place = alike().indexOf(button);
    const waiting = () => !alike()[place] || alike()[place].closest("[data-stale=true]") || since() < (button.href ? 1000 : 5000);
    // A long simulation need not hold up a button that this run has already renewed.
    do await pause();
    while (since() < 500 || (busy() && waiting()));
    acted = true;
    alike()[place]?.click();
  });
})();
