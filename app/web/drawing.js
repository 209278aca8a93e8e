// <graph-drawing>: triples drawn by Cytoscape where dagre places them. Clicking a thing sends `pick`.

import { counted, isThing, nameOf, relationName } from "./parts.js";
import { factId } from "./turns.js";
import cytoscape from "./vendor/cytoscape.min.js";
import * as dagre from "./vendor/dagre.min.js";
import { html, render } from "./vendor/lit-html.min.js";

const LONGEST_LABEL = 34; // characters
const [NODE_FONT, EDGE_FONT, NODE_HEIGHT, MARGIN] = [13, 12, 30, 32]; // pixels
const [LEAST_ZOOM, FITTED_ZOOM] = [0.15, 1.15];
const [LEAST_HEIGHT, MOST_HEIGHT] = [150, 480];
const darkMode = matchMedia("(prefers-color-scheme: dark)");
const ruler = document.createElement("canvas").getContext("2d");

class GraphDrawing extends HTMLElement {
  #scene;
  #drawn;
  #resizes = new ResizeObserver(() => this.#fit());
  #restyle = () => this.cy.style(stylesheet(this));

  set scene(scene) {
    this.#scene = scene;
    if (this.cy) this.#update();
  }

  connectedCallback() {
    const zoom = (factor) => () =>
      this.cy.zoom({
        level: this.cy.zoom() * factor,
        renderedPosition: { x: this.cy.width() / 2, y: this.cy.height() / 2 },
      });
    render(
      html`<div class="canvas" role="img"></div>
        <div class="zoom">
          <button aria-label="Zoom in" @click=${zoom(1.3)}>+</button>
          <button aria-label="Zoom out" @click=${zoom(1 / 1.3)}>−</button>
          <button @click=${() => this.#fit()}>Fit</button>
        </div>`,
      this,
    );
    // The wheel scrolls the page. With Ctrl, which a pinch also sends, it zooms.
    this.addEventListener("wheel", (event) => event.ctrlKey || event.stopPropagation(), {
      capture: true,
      passive: true,
    });
    this.cy = cytoscape({
      container: this.querySelector(".canvas"),
      style: stylesheet(this),
      minZoom: LEAST_ZOOM,
      maxZoom: 3,
      autounselectify: true,
      boxSelectionEnabled: false,
    });
    this.cy.on("tap", ".thing", ({ target }) =>
      this.dispatchEvent(new CustomEvent("pick", { detail: target.data("node") })),
    );
    this.cy.on("mouseover mouseout", "node", ({ type, target }) => {
      this.title = type === "mouseover" ? nameOf(target.data("node")) : "";
      this.classList.toggle("pointing", type === "mouseover" && target.hasClass("thing"));
    });
    darkMode.addEventListener("change", this.#restyle);
    this.#resizes.observe(this);
    this.#update();
  }

  disconnectedCallback() {
    darkMode.removeEventListener("change", this.#restyle);
    this.#resizes.disconnect();
    this.cy.destroy();
    this.cy = this.#drawn = null;
  }

  #update() {
    const { facts, highlighted, selected } = this.#scene;
    if (facts !== this.#drawn) this.#draw((this.#drawn = facts));
    const answers = new Set(highlighted.map((node) => node.value));
    for (const element of this.cy.nodes()) {
      const { value } = element.data("node");
      element.toggleClass("answer", answers.has(value)).toggleClass("picked", value === selected?.value);
    }
  }

  #draw(facts) {
    this.cy.elements().remove();
    this.cy.add(laidOut(facts, getComputedStyle(this).fontFamily));
    this.cy.container().ariaLabel = `A drawing of ${counted(facts.length, "triple")}, which are listed under Triples`;
    const { w, h } = this.cy.elements().boundingBox();
    const height = h * Math.min(FITTED_ZOOM, this.clientWidth / w) + 2 * MARGIN;
    this.style.height = `${Math.min(Math.max(height, LEAST_HEIGHT), MOST_HEIGHT)}px`;
    this.#fit();
  }

  #fit() {
    this.cy.resize().fit(MARGIN);
    if (this.cy.zoom() > FITTED_ZOOM) this.cy.zoom(FITTED_ZOOM).center();
  }
}

customElements.define("graph-drawing", GraphDrawing);

function laidOut(facts, font) {
  const layout = new dagre.Graph({ multigraph: true }).setGraph({
    rankdir: "LR",
    nodesep: 12,
    ranksep: 64,
    edgesep: 10,
  });
  const sized = (label, size) => {
    const characters = Array.from(label.replace(/\s+/g, " "));
    const text = characters.slice(0, LONGEST_LABEL).join("") + (characters.length > LONGEST_LABEL ? "…" : "");
    ruler.font = `${size}px ${font}`;
    return { text, width: ruler.measureText(text).width + 2 * size };
  };
  const place = (node) => {
    const id = `node ${node.value}`;
    layout.setNode(id, { node, ...sized(nameOf(node), NODE_FONT), height: NODE_HEIGHT });
    return id;
  };
  for (const fact of facts) {
    const label = {
      fact,
      ...sized(relationName(fact.predicate), EDGE_FONT),
      height: EDGE_FONT,
      labelpos: "c",
    };
    layout.setEdge(place(fact.subject), place(fact.object), label, factId(fact));
  }
  dagre.layout(layout);

  const nodes = layout.nodes().map((id) => {
    const { node, text, width, x, y } = layout.node(id);
    return { data: { id, node, text, width }, position: { x, y }, classes: isThing(node) ? "thing" : "" };
  });
  const edges = layout.edges().map((edge) => {
    const { fact, text } = layout.edge(edge);
    const classes = ["inferred", "explored"].filter((mark) => fact[mark]);
    if (edge.v === edge.w) return { data: { source: edge.v, target: edge.w, text }, classes };
    const course = courseOf(layout.edge(edge), layout.node(edge.v), layout.node(edge.w));
    return { data: { source: edge.v, target: edge.w, text, ...course }, classes: [...classes, "routed"] };
  });
  return [...nodes, ...edges];
}

/** Level through the place kept for its label. Cytoscape takes bends as along and across the straight line. */
function courseOf(label, source, target) {
  const [dx, dy] = [target.x - source.x, target.y - source.y];
  const [length, way] = [Math.hypot(dx, dy), Math.sign(dx)];
  const bends = [-way, way].map((side) => [
    label.x + (side * label.width) / 2 - source.x,
    label.y - source.y,
  ]);
  return {
    along: bends.map(([x, y]) => (x * dx + y * dy) / length ** 2),
    across: bends.map(([x, y]) => (y * dx - x * dy) / length),
    leaves: `${50 * way}% 0`,
    enters: `${-50 * way}% 0`,
  };
}

/** Its colours are the page's. */
function stylesheet(element) {
  const page = getComputedStyle(element);
  const colour = (name) => page.getPropertyValue(`--${name}`).trim();
  const line = (name) => ({ "line-color": colour(name), "target-arrow-color": colour(name) });
  const labelled = { label: "data(text)", "font-family": page.fontFamily, "overlay-opacity": 0 };
  return Object.entries({
    node: {
      ...labelled,
      shape: "round-rectangle",
      width: "data(width)",
      height: NODE_HEIGHT,
      "corner-radius": 4,
      "font-size": NODE_FONT,
      "text-valign": "center",
      color: colour("text"),
      "background-color": colour("hover"),
    },
    ".thing": {
      "corner-radius": NODE_HEIGHT / 2,
      "background-color": colour("card"),
      "border-width": 1.5,
      "border-color": colour("edge"),
    },
    ".answer": {
      color: colour("on-accent"),
      "background-color": colour("accent"),
      "border-color": colour("accent"),
    },
    ".picked": { "outline-width": 2, "outline-offset": 3, "outline-color": colour("accent") },
    edge: {
      ...labelled,
      ...line("edge"),
      width: 1.5,
      "curve-style": "bezier",
      "target-arrow-shape": "triangle",
      "font-size": EDGE_FONT,
      color: colour("muted"),
      "text-background-color": colour("page"),
      "text-background-opacity": 1,
      "text-background-padding": 2,
    },
    ".routed": {
      "curve-style": "round-segments",
      "edge-distances": "node-position",
      "segment-weights": "data(along)",
      "segment-distances": "data(across)",
      "segment-radii": 24,
      "source-endpoint": "data(leaves)",
      "target-endpoint": "data(enters)",
    },
    ".explored": { ...line("faint"), width: 1 },
    ".inferred": { ...line("warning"), "line-style": "dashed", color: colour("warning") },
  }).map(([selector, style]) => ({ selector, style }));
}
