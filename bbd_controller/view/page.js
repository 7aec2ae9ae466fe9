// The body of a function of `title` and `css`. It runs again at each connection.
document.title = title;
if (document.getElementById("layout")) return;
document.head.append(Object.assign(document.createElement("style"), { id: "layout", textContent: css }));

// viser reconnects only while the page has the focus, but the next run is started in a terminal.
document.hasFocus = () => true;

// The header only grows, so that the scene does not jump as its lines change.
const root = document.documentElement.style;
let layout = "";
setInterval(() => {
  if (layout !== (layout = `${innerWidth} ${innerHeight} ${document.title}`)) root.removeProperty("--header");
  const header = document.querySelector("#status header");
  if (header) root.setProperty("--header", `${header.offsetHeight}px`);
}, 200);
