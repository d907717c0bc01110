const source = [...document.querySelectorAll("#source li")];

for (const run of document.querySelectorAll(".run")) {
  const part = (selector) => run.querySelector(selector);
  const steps = [...run.querySelectorAll(".step")];
  const columns = [...run.querySelectorAll(".column")];
  const slider = part("input");

  // Step 0 is the start, and step k the end of the kth round.
  const show = (wanted) => {
    const at = Math.max(0, Math.min(columns.length, wanted));
    slider.value = at;
    steps.forEach((step, index) => (step.hidden = index !== at));
    columns.forEach((column, index) => {
      column.classList.toggle("current", index + 1 === at);
      column.classList.toggle("future", index + 1 > at);
    });
    part("output").textContent = steps[at].caption.textContent;
    part(".back").disabled = at === 0;
    part(".next").disabled = at === columns.length;

    const { first, last } = steps[at].dataset;
    const lines = source.slice(first - 1, last).map((line) => line.cloneNode(true));
    lines.forEach((line) => line.removeAttribute("id"));
    part(".code").start = first;
    part(".code").replaceChildren(...lines);

    const frame = part(".diagram").getBoundingClientRect();
    const column = at ? columns[at - 1].getBoundingClientRect() : null;
    if (!column) part(".diagram").scrollLeft = 0;
    else if (column.left < frame.left) part(".diagram").scrollLeft += column.left - frame.left;
    else if (column.right > frame.right) part(".diagram").scrollLeft += column.right - frame.right;
  };
  const move = (by) => {
    show(slider.valueAsNumber + by);
    // A button that has just been disabled would take the keyboard with it.
    if (document.activeElement.disabled) run.focus({ preventScroll: true });
  };

  part(".back").onclick = () => move(-1);
  part(".next").onclick = () => move(1);
  slider.oninput = () => move(0);
  columns.forEach((column, index) => (column.onclick = () => show(index + 1)));
  run.onkeydown = (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (!by || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    move(by);
  };

  run.classList.add("stepping");
  part(".controls").hidden = part(".code").hidden = false;
  show(Infinity);
}

document.querySelector(".run")?.focus({ preventScroll: true });
