// The page decides nothing. It tells the server what was done, and shows the HTML that comes back.
// An element with data-do sends a message: see `Message` in tab.py.

const TYPING_PAUSE = 600; // milliseconds, as are the next three
const SHORT_PAUSE = 120;
const FRAME = 250;
const RETRY = 1000;

const byId = (id) => document.getElementById(id);
const outbox = []; // what was done while the socket was down
const waiting = new Map(); // a timer for each field that is being changed
let socket, player, lastEdit, addressTimer, reveal, nextFocus;
let address = location.search;
let unanswered = 0;

// The connection.

function connect() {
  socket = new WebSocket(`ws://${location.host}/live`);
  socket.onopen = () => {
    byId("offline").hidden = true;
    document.querySelector("main").hidden = false;
    unanswered = 0;
    send({ do: "open", text: address });
    send({ do: "search", text: byId("search").value });
    outbox.splice(0).forEach(send);
  };
  socket.onmessage = (event) => receive(JSON.parse(event.data));
  socket.onclose = () => {
    complain("The explorer has stopped. Start it again, and this page will carry on.");
    play(false);
    setTimeout(connect, RETRY);
  };
}

function send(message) {
  if (socket.readyState !== WebSocket.OPEN) return outbox.push(message);
  unanswered += 1;
  socket.send(JSON.stringify(message));
}

function complain(text) {
  Object.assign(byId("offline"), { textContent: text, hidden: false });
}

function receive(news) {
  if (news.fatal) {
    complain(news.fatal);
    document.querySelector("main").hidden = true;
    byId("offline").append(Object.assign(document.createElement("a"), { href: "/", text: "Start afresh" }));
    return;
  }
  for (const [id, html] of Object.entries(news.regions)) {
    const fresh = document.createElement("template");
    fresh.innerHTML = html;
    morph(byId(id), fresh.content);
    byId(id).ariaBusy = null;
  }
  for (const id of news.stale ?? []) byId(id).ariaBusy = "true";
  if (byId("play")) byId("play").textContent = player ? "Pause" : "Play";
  if (reveal && news.regions.story) {
    byId("chosen").scrollIntoView({ block: "start" });
    reveal = false;
  }
  if (news.address) {
    unanswered -= 1;
    remember(news);
    if (nextFocus && !unanswered) {
      (byId(nextFocus) ?? byId("search")).focus({ preventScroll: true });
      nextFocus = null;
    }
  }
}

// The address. Each edit is a step for the Back button, but not each move of one slider.

function remember(news) {
  address = news.address;
  clearTimeout(addressTimer);
  const write = () => history.replaceState(null, "", address);
  const field = document.activeElement.matches("input[type=range]") && document.activeElement;
  if (news.edited && (!field || field !== lastEdit)) history.pushState(null, "", address);
  else if (player || field.id === "hour") addressTimer = setTimeout(write, 2 * FRAME);
  else write(); // browsers limit how often this may be done
  if (news.edited) lastEdit = field;
}

addEventListener("popstate", () => {
  if (location.search === address) return;
  document.activeElement.blur();
  lastEdit = null;
  send({ do: "open", text: location.search });
});

// Changing the page in place, so that focus, typing, dragging and open sections survive.

function morph(old, fresh) {
  const ids = new Set([...fresh.children].map((child) => child.id));
  for (const child of [...old.children]) if (child.id && !ids.has(child.id)) child.remove();
  let next = old.firstChild;
  for (const wanted of [...fresh.childNodes]) {
    const found = wanted.id ? [...old.children].find((child) => child.id === wanted.id) : next;
    if (found?.nodeName !== wanted.nodeName || found.id !== wanted.id) {
      old.insertBefore(wanted, next);
      continue;
    }
    next = removeUpTo(next, found, old);
    update(found, wanted);
  }
  while (next) {
    const last = next;
    next = next.nextSibling;
    last.remove();
  }
}

function removeUpTo(next, found, parent) {
  // Moving an element would take its focus, so what stands before it is moved instead.
  while (next !== found) {
    const passed = next;
    next = next.nextSibling;
    if (passed.id) parent.append(passed);
    else passed.remove();
  }
  return found.nextSibling;
}

function update(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  const value = fresh.dataset.value;
  const isHeld = old === document.activeElement || waiting.has(old) || (player && old.id === "hour");
  for (const { name } of [...old.attributes]) {
    if (!fresh.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    const stays = name === "open" || (isHeld && old.id.startsWith("slider:")); // with its range
    if (old.getAttribute(name) !== value && !stays) old.setAttribute(name, value);
  }
  const typed = old.value;
  morph(old, fresh);
  if (old.type === "checkbox") old.checked = fresh.checked;
  else if (old.matches("input, select")) {
    const wanted = value === undefined || isHeld ? typed : value;
    if (old.value !== wanted) old.value = wanted;
    if (old.selectedIndex < 0) old.selectedIndex = 0;
  }
  if (old.matches("details") && old.querySelector(".error")) old.open = true;
}

// What the user does.

function report(field) {
  clearTimeout(waiting.get(field));
  waiting.delete(field);
  send({ do: field.dataset.do, name: field.dataset.name, text: field.value + (field.dataset.unit ?? "") });
}

addEventListener("input", ({ target }) => {
  if (!target.dataset.do) return;
  if (target.id === "hour" && !unanswered) return report(target);
  if (target.id.startsWith("slider:")) byId(target.dataset.name).value = target.value + target.dataset.unit;
  if (target.matches("select, [type=checkbox]")) return report(target);
  clearTimeout(waiting.get(target));
  const pause = target.type === "text" ? TYPING_PAUSE : SHORT_PAUSE;
  waiting.set(target, setTimeout(report, pause, target));
});

addEventListener("change", ({ target }) => waiting.has(target) && report(target));

addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.id === "play") play(!player);
  if (button?.dataset.search !== undefined) {
    byId("search").value = button.dataset.search;
    report(byId("search"));
  }
  if (button?.dataset.do) {
    const { name, text, then } = button.dataset;
    send({ do: button.dataset.do, name, text });
    reveal = name === "story" && text;
    nextFocus = then; // since the button is about to go
  }
});

addEventListener("submit", (event) => {
  event.preventDefault();
  send({ do: event.target.dataset.do, ...Object.fromEntries(new FormData(event.target)) });
  nextFocus = event.target.dataset.then;
  event.target.elements.text.value = "";
});

function play(on) {
  clearInterval(player);
  player = on && setInterval(tick, FRAME);
  if (byId("play")) byId("play").textContent = on ? "Pause" : "Play";
}

function tick() {
  const hour = byId("hour");
  if (!hour || unanswered) return;
  if (Number(hour.value) >= Number(hour.max)) hour.value = hour.min;
  else hour.stepUp();
  report(hour);
}

connect();
