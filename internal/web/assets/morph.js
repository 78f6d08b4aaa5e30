// Updates the page in place, so that focus, scroll position, open details and drafts stay.
"use strict";

// Two nodes with different keys are never morphed into each other.
const getNodeKey = (node) => JSON.stringify([node.nodeName, node.id, node.dataset?.state, node.nodeName === "BUTTON" && node.value]);

function morphNode(current, updated) {
  if (current.isEqualNode(updated)) return;
  if (!(current instanceof Element)) {
    current.nodeValue = updated.nodeValue;
    return;
  }
  if (current.nodeName === "FORM" && isDraft(current)) return;
  for (const name of current.getAttributeNames()) if (name !== "open" && !updated.hasAttribute(name)) current.removeAttribute(name);
  for (const { name, value } of updated.attributes) if (current.getAttribute(name) !== value) current.setAttribute(name, value);
  morphChildren(current, updated);
  if (current.nodeName === "FORM") current.reset(); // a field that was ever typed in does not follow its default by itself
}

function morphChildren(parent, updated) {
  const unmatched = Map.groupBy(parent.childNodes, getNodeKey);
  const children = [...updated.childNodes].map((child) => {
    const match = unmatched.get(getNodeKey(child))?.shift();
    if (match) morphNode(match, child);
    return match ?? child;
  });
  const removed = [...unmatched.values()].flat();
  for (const node of removed) {
    if (listForms(node).some(isDraft)) markStale(node);
    else node.remove();
  }
  let next = parent.firstChild;
  for (const child of children) {
    while (removed.includes(next)) next = next.nextSibling;
    // Moving a node blurs it, so the others move around the one with the focus.
    if (child === next || child.contains(document.activeElement)) next = child.nextSibling;
    else parent.insertBefore(child, next);
  }
}

function markStale(element) {
  if (element.classList.contains("stale")) return;
  element.classList.add("stale");
  const notice = createElement("p", "stale-notice", "This has changed or gone. It stays because you typed in it. ");
  notice.append(createButton("Discard", () => {
    listForms(element).forEach(clearDraft);
    element.remove();
  }));
  element.prepend(notice);
}

// Runs update. If that removes the focused element, the focus goes to its card or, after
// the person's own action, to the card now in that position. It never goes to another button.
function preserveFocus(update, isOwnAction) {
  const focused = document.activeElement;
  const card = focused.closest(".card");
  const list = card?.parentElement;
  const index = card && [...list.querySelectorAll(".card")].indexOf(card);
  const containers = [...document.querySelectorAll("[tabindex]")].filter((container) => container.contains(focused));
  update();
  if (focused.isConnected) return;
  let targetCard = card && document.getElementById(card.id);
  if (card && isOwnAction && !list.contains(targetCard) && list.isConnected) {
    const cards = list.querySelectorAll(".card");
    targetCard = cards[Math.min(index, cards.length - 1)] ?? targetCard;
  }
  const target = targetCard?.querySelector(".title") ?? containers.findLast((container) => container.isConnected) ?? document.getElementById("main");
  target.focus({ preventScroll: true });
}
