// Makes a click act only on the button that it was aimed at, and drags cards.
"use strict";

const settleDuration = 500; // a double click, or a reaction, takes less
const maxAimDuration = 10_000;
const minMoveDistance = 5;
const scrollEdgeSize = 40;
const scrollStep = 12;
const buttonSelector = "form[method=post] button";
const moveTimes = new WeakMap();
let pointer = { x: -1, y: -1 };
let aimTime = -Infinity;
let unaimedButton = null; // an update moved it under the resting pointer
let drag = null;

const containsPointer = (rect) => rect.left <= pointer.x && pointer.x <= rect.right && rect.top <= pointer.y && pointer.y <= rect.bottom;
const getDistance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
const isSettling = (button) => performance.now() - (moveTimes.get(button) ?? -Infinity) < settleDuration;

// Updates wait while the person aims at a card's button or drags a card.
const isPointerBusy = () => Boolean(drag?.isActive) || performance.now() - aimTime < maxAimDuration;

function releaseAim() {
  aimTime = -Infinity;
}

function markButtonsMoved() {
  for (const button of document.querySelectorAll(buttonSelector)) moveTimes.set(button, performance.now());
}

// Runs update, and records the buttons that it adds or moves.
function trackButtonMoves(update, isOwnAction) {
  const measureButtons = () => new Map([...document.querySelectorAll(buttonSelector)].map((button) => [button, button.getBoundingClientRect()]));
  const previousRects = measureButtons();
  update();
  for (const [button, rect] of measureButtons()) {
    const previous = previousRects.get(button);
    if (previous && getDistance(previous, rect) < minMoveDistance) continue;
    moveTimes.set(button, performance.now());
    if (!isOwnAction && containsPointer(rect) && !(previous && containsPointer(previous))) unaimedButton = button;
  }
}

document.addEventListener("click", (event) => {
  const button = event.target.closest(buttonSelector);
  const isKeyboardClick = event.detail === 0;
  if (event.detail > 1 && event.target.closest("button, a")) return event.preventDefault();
  if (!button || isKeyboardClick || isDraft(button.form)) return;
  if (isSettling(button) || button === unaimedButton) event.preventDefault();
  if (button === unaimedButton) {
    unaimedButton = null;
    showToast(createToast("The board changed under the pointer, so that click did nothing.", ""));
  }
});

document.addEventListener("pointermove", (event) => {
  const position = { x: event.clientX, y: event.clientY };
  if (event.pointerType === "touch" || getDistance(pointer, position) === 0) return; // a layout change can also fire this event
  pointer = position;
  if (unaimedButton && !containsPointer(unaimedButton.getBoundingClientRect())) unaimedButton = null;
  if (event.target.closest(".card button")) aimTime = performance.now();
  else releaseAim();
  if (drag) updateDrag();
});

document.documentElement.addEventListener("pointerleave", () => {
  if (!drag) pointer = { x: -1, y: -1 };
  releaseAim();
});

// Dragging is for a mouse or a pen: a touch scrolls, and has "Do next".
document.addEventListener("pointerdown", (event) => {
  const card = event.target.closest("[data-column] > .card:has(.quick)");
  if (!card || event.pointerType === "touch" || event.button !== 0 || event.target.closest("button")) return;
  drag = { card, columns: card.closest(".columns"), start: { x: event.pageX, y: event.pageY } };
});

document.addEventListener("dragstart", (event) => drag && event.preventDefault()); // the browser would drag the title's link

function clearDropMarker() {
  for (const marked of document.querySelectorAll("[data-drop]")) delete marked.dataset.drop;
}

function updateDrag() {
  const position = { x: pointer.x + scrollX, y: pointer.y + scrollY };
  drag.isActive ||= getDistance(drag.start, position) >= minMoveDistance;
  if (!drag.isActive) return;
  // Each scroll event calls this again, so the page keeps scrolling while the pointer is at an edge.
  const isAboveLastCard = pointer.y < drag.columns.getBoundingClientRect().bottom;
  if (pointer.y < scrollEdgeSize) scrollBy(0, -scrollStep);
  else if (pointer.y > innerHeight - scrollEdgeSize && isAboveLastCard) scrollBy(0, scrollStep);
  document.body.classList.add("dragging");
  drag.card.classList.add("dragged");
  drag.card.style.translate = `${position.x - drag.start.x}px ${position.y - drag.start.y}px`;
  clearDropMarker();
  drag.column = [...document.querySelectorAll("[data-column]")].find((column) => containsPointer(column.getBoundingClientRect()));
  if (!drag.column) return;
  drag.column.dataset.drop = "column";
  const cards = [...drag.column.querySelectorAll(".card:not(.dragged, .stale, .done, .cancelled)")];
  const following = cards.find((card) => pointer.y < card.getBoundingClientRect().top + card.offsetHeight / 2);
  drag.neighbour = following ?? cards.at(-1);
  if (drag.neighbour) drag.neighbour.dataset.drop = following ? "before_id" : "after_id";
}

function endDrag() {
  if (!drag) return;
  document.body.classList.remove("dragging");
  drag.card.classList.remove("dragged");
  drag.card.removeAttribute("style");
  clearDropMarker();
  drag = null;
}

document.addEventListener("pointerup", () => {
  if (drag?.column) {
    const form = drag.card.querySelector(".quick");
    const body = new URLSearchParams(new FormData(form));
    const isSameColumn = drag.column === drag.card.parentElement;
    if (!isSameColumn) body.set("column", drag.column.dataset.column);
    if (drag.neighbour) body.set(drag.neighbour.dataset.drop, drag.neighbour.dataset.id);
    if (drag.neighbour || !isSameColumn) submitForm(form, form.getAttribute("action"), body);
  }
  endDrag();
});

document.addEventListener("pointercancel", endDrag);
document.addEventListener("scroll", () => drag?.isActive && updateDrag());
