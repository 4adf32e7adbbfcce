// The page is made with these functions alone, so whatever the data holds stays text.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);

// Attributes that are functions are listeners. Attributes and children that are false or missing are left out.
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function")
      element.addEventListener(name, value);
    else if (value !== false && value !== undefined)
      element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity))
    if (child) element.append(child);
  return element;
}

function html(tag, attributes, ...children) { return fill(document.createElement(tag), attributes, children); }

function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function panel(name, heading, ...children) {
  return html("section", {class: `panel ${name}`}, html("h3", {}, heading), children);
}

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const product = (numbers) => numbers.reduce((a, b) => a * b, 1);
const sequence = (first, count) => Array.from({length: count}, (_, i) => first + i);
const numberText = (number) => number.toLocaleString("en-US");
const counted = (count, noun) => `${numberText(count)} ${noun}${count === 1 ? "" : "s"}`;

function unravel(linear, [width, height]) {
  return [linear % width, Math.floor(linear / width) % height, Math.floor(linear / width / height)];
}
