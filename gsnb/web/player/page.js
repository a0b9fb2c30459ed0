// Runs each figure of a page that gsnb/web/page.py has written.

import { channelsOf, Player, unpack } from "./player.js";

/** The numbers that an input stands for. @param {HTMLInputElement} input */
function numbersOf(input) {
  if (input.type === "color") return channelsOf(input.value);
  if (input.type === "checkbox") return [Number(input.checked)];
  const number = Math.min(
    Math.max(Number.parseFloat(input.value), Number(input.min || -Infinity)),
    Number(input.max || Infinity),
  );
  return [input.step === "1" ? Math.round(number) : number];
}

/** @param {HTMLFormElement} form */
async function startFigure(form) {
  const part = (/** @type {string} */ selector) => /** @type {HTMLInputElement} */ (form.querySelector(selector));
  const player = new Player(/** @type {HTMLCanvasElement} */ (form.querySelector("canvas")), part(".gsnb-messages"));
  const [play, wireframe] = [part("[name=play]"), part("[name=wireframe]")];
  const figure = await unpack(await (await fetch(`data:;base64,${part("script").textContent}`)).arrayBuffer());
  if (play && matchMedia("(prefers-reduced-motion)").matches) play.defaultChecked = false;

  // The notes are about the figure as it was saved.
  const showNotes = (/** @type {boolean} */ shown) => {
    for (const note of form.querySelectorAll("p")) note.hidden = !shown;
  };

  form.onreset = () => {
    showNotes(true);
    player.load(figure);
    Object.assign(player, { playing: play?.defaultChecked ?? false, isToggled: false });
  };
  form.onsubmit = (event) => event.preventDefault();
  form.oninput = form.onchange = (event) => {
    const moved = /** @type {HTMLInputElement} */ (event.target);
    const row = moved.closest(".gsnb-controls > div");
    const [field, slider] = /** @type {NodeListOf<HTMLInputElement> | []} */ (
      row?.querySelectorAll("input, select") ?? []
    );
    const isLog = slider?.hasAttribute("data-log");
    if (field && moved === slider)
      field.value = isLog ? `${Number((10 ** slider.valueAsNumber).toPrecision(3))}` : slider.value;
    const numbers = field ? numbersOf(field) : [];
    if (numbers.some(Number.isNaN)) return;
    if (field) showNotes(false);
    if (field && slider && moved === field) {
      slider.valueAsNumber = isLog ? Math.log10(Math.max(numbers[0], Number.MIN_VALUE)) : numbers[0];
      if (event.type === "change") field.value = `${numbers[0]}`;
    }
    for (const [index, name] of (field?.dataset.numbers?.split(" ") ?? []).entries())
      player.values[name] = numbers[index];
    Object.assign(player, {
      playing: play?.checked ?? false,
      isToggled: wireframe?.checked !== wireframe?.defaultChecked,
    });
    player.redraw();
  };
  player.addEventListener("shown", () => {
    part("[name=status]").textContent = player.status;
    part("img").hidden = player.hasDrawn;
    part(".gsnb-bar").inert = !player.hasDrawn;
    form.querySelector(".gsnb-controls")?.toggleAttribute("inert", !player.hasDrawn);
    if (play) play.checked = player.playing;
  });
  form.reset();
}

for (const form of /** @type {NodeListOf<HTMLFormElement>} */ (document.querySelectorAll("form.gsnb-figure"))) {
  startFigure(form).catch((error) => {
    const textContent = `This is a still picture, because the figure could not be read. ${error.message}`;
    form.querySelector(".gsnb-messages")?.append(Object.assign(document.createElement("div"), { textContent }));
  });
}
