const source = [...document.querySelectorAll("#source li")];

// Makes a run show one round at a time, and returns the function that moves it by so many rounds.
function stepper(run) {
  const part = (selector) => run.querySelector(selector);
  const parts = (selector) => [...run.querySelectorAll(selector)];
  const [steps, columns, rounds] = [".step", ".column", ".round"].map(parts);
  const [messages, names] = [".message", ".names button"].map(parts);
  const [slider, picker, diagram] = ["input", "select", ".diagram"].map(part);

  // Step 0 is the start, and step k the end of the kth round.
  const show = (wanted) => {
    const at = Math.max(0, Math.min(columns.length, wanted));
    slider.value = at;
    steps.forEach((step, index) => (step.hidden = index !== at));
    columns.forEach((column, index) => {
      column.classList.toggle("current", index + 1 === at);
      column.classList.toggle("future", index + 1 > at);
      rounds[index].classList.toggle("current", index + 1 === at);
    });
    // Tab visits the arrows of this round only.
    parts(".message[tabindex]").forEach((message) => message.removeAttribute("tabindex"));
    parts(".column.current .message").forEach((message) => (message.tabIndex = 0));
    part("output").textContent = steps[at].caption.textContent;
    part(".back").disabled = at === 0;
    part(".next").disabled = at === columns.length;

    const { first, last } = steps[at].dataset;
    const lines = source.slice(first - 1, last).map((line) => line.cloneNode(true));
    lines.forEach((line) => line.removeAttribute("id"));
    part(".code").start = first;
    part(".code").replaceChildren(...lines);

    const column = rounds[at - 1]?.getBoundingClientRect();
    const left = part(".corner").getBoundingClientRect().right;
    const right = diagram.getBoundingClientRect().left + diagram.clientWidth;
    if (!column) diagram.scrollLeft = 0;
    else diagram.scrollLeft += Math.min(column.left - left, Math.max(0, column.right - right));
  };
  const move = (by) => {
    const hadFocus = run.contains(document.activeElement);
    show(slider.valueAsNumber + by);
    // A disabled button, or an arrow of another round, would take the keyboard with it.
    if (hadFocus && !run.querySelector(":focus:not(:disabled, .message)")) run.focus({ preventScroll: true });
  };

  const centre = (element, pane) => {
    const [inner, outer] = [element, pane].map((it) => it.getBoundingClientRect());
    pane.scrollTop += inner.top - outer.top - outer.height / 2;
  };
  const pick = (name) => {
    picker.value = name;
    run.classList.toggle("picking", name !== "");
    for (const message of messages) {
      message.classList.toggle("other", !["", message.dataset.from, message.dataset.to].includes(name));
    }
    for (const button of names) button.ariaPressed = button.value === name;
    for (const row of parts("tbody tr")) row.classList.toggle("picked", row.cells[0].textContent === name);
    if (name === "") return;
    centre(part('[aria-pressed="true"]'), diagram);
    centre(part(".step:not([hidden]) .picked"), part(".steps"));
  };

  const read = (event) => {
    const title = event.target.closest(".message")?.firstChild;
    if (title) part(".pointed").textContent = title.textContent;
  };

  // A diagram that is only a little too wide shrinks to fit.
  const fit = () => {
    const sheet = part(".sheet");
    sheet.style.zoom = "";
    const share = (diagram.clientWidth - 2) / sheet.scrollWidth;
    if (share >= 0.75 && sheet.scrollWidth > diagram.clientWidth) sheet.style.zoom = share;
  };
  addEventListener("resize", fit);

  part(".back").onclick = () => move(-1);
  part(".next").onclick = () => move(1);
  slider.oninput = () => move(0);
  picker.onchange = () => pick(picker.value);
  names.forEach((button) => (button.onclick = () => pick(picker.value === button.value ? "" : button.value)));
  columns.forEach((column, index) => {
    column.onclick = rounds[index].onclick = (event) => {
      show(index + 1);
      event.target.closest(".message")?.focus({ preventScroll: true });
    };
  });
  diagram.addEventListener("focusin", read);
  diagram.addEventListener("pointerover", read);

  run.classList.add("stepping");
  part(".controls").hidden = part(".code").hidden = part(".pointed").hidden = false;
  pick("");
  fit();
  show(Infinity);
  return move;
}

const runs = [...document.querySelectorAll(".run")];
const moves = runs.map(stepper);

// How much of its height is in the window; negative for one that is out of it.
function inView(run) {
  const { top, bottom } = run.getBoundingClientRect();
  return Math.min(bottom, innerHeight) - Math.max(top, 0);
}

// The keys go to the run in use, or else to the one most in view. Outside a run, Home and End scroll.
document.addEventListener("keydown", (event) => {
  const focused = runs.find((run) => run.contains(event.target) && inView(run) > 0);
  const ends = focused && { Home: -Infinity, End: Infinity };
  const by = { ArrowLeft: -1, ArrowRight: 1, ...ends }[event.key];
  if (!by || !runs.length || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const run = focused ?? runs.reduce((best, other) => (inView(other) > inView(best) ? other : best));
  moves[runs.indexOf(run)](by);
  run.scrollIntoView({ block: "nearest" });
});

runs[0]?.focus({ preventScroll: true });
