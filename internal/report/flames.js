// Draws the page's flame graphs. Names are only ever set as text.
(() => {
  const [data, armBox, kindBox, diffBox, searchBox, status, detail, graph] =
    ["data", "arm", "kind", "diff", "search", "status", "detail", "graph"].map(name => document.getElementById("flame-" + name));
  const arms = JSON.parse(data.textContent);
  const rowHeight = 20;
  let tree, root, focus;

  const isDiff = () => diffBox.checked && !diffBox.disabled;

  // A frame of a difference is wide enough for whichever side spends more, so that what is gone shows too.
  function grow() {
    const path = [];
    for (const [depth, name, own, base] of tree.frames) {
      const frame = {name: tree.names[name], own, base, depth, parent: path[depth - 1], children: []};
      frame.parent?.children.push(frame);
      path[depth] = frame;
    }
    const sum = (frames, of) => frames.reduce((total, frame) => total + of(frame), 0);
    const measure = frame => {
      const self = side => frame[side] - sum(frame.children, child => child[side]);
      return frame.width = sum(frame.children, measure) + Math.max(self("own"), isDiff() ? self("base") : 0, 0);
    };
    measure(path[0]);
    return path[0];
  }

  function amount(value) {
    const units = tree.unit === "bytes" ? ["B", "kB", "MB", "GB"] : ["ns", "µs", "ms", "s"];
    const step = Math.min(Math.max(Math.floor(Math.log10(Math.abs(value) || 1) / 3), 0), 3);
    return +(value / 1000 ** step).toPrecision(3) + " " + units[step];
  }

  function describe(frame) {
    const change = frame.own - frame.base;
    return frame.name + ": " + (isDiff()
      ? `${amount(frame.base)} → ${amount(frame.own)} (${change < 0 ? "" : "+"}${amount(change)})`
      : `${amount(frame.own)}, ${(100 * frame.own / (root.own || 1)).toFixed(1)}%`);
  }

  function tint(frame) {
    if (!isDiff()) {
      return /^(runtime|sync|maps|atomic)\.(?!\(\*frameworkImpl)/.test(frame.name) ? ["--ink-3", 0.15] : ["--ink-7", 0.35];
    }
    const change = frame.own - frame.base;
    return [change > 0 ? "--ink-5" : "--ink-4", 0.65 * Math.abs(change) / Math.max(frame.own, frame.base, 1)];
  }

  function draw() {
    const wanted = searchBox.value.trim().toLowerCase();
    const matches = frame => wanted !== "" && frame.name.toLowerCase().includes(wanted);
    const boxes = [];
    let depth = 0;
    const place = (frame, left, width) => {
      const box = document.createElement("button"), [ink, strength] = tint(frame);
      // A narrow frame has room only for the end of a method's name.
      box.textContent = width > 0.3 ? frame.name : width > 0.025 ? frame.name.replace(/^.*\)\./, "") : "";
      box.title = describe(frame);
      box.classList.toggle("found", matches(frame));
      box.style.cssText = `left:${100 * left}%;width:${100 * width}%;top:${frame.depth * rowHeight}px;--tint:var(${ink});--strength:${100 * strength}%`;
      box.onmouseenter = box.onfocus = () => detail.textContent = box.title;
      box.onclick = () => { focus = frame; draw(); };
      boxes.push(box);
      depth = Math.max(depth, frame.depth + 1);
    };
    const descend = (frame, left) => {
      if (frame.width > 0) place(frame, left / focus.width, frame.width / focus.width);
      for (const child of frame.children) {
        descend(child, left);
        left += child.width;
      }
    };
    const found = (frame, side) => matches(frame) ? frame[side] : frame.children.reduce((total, child) => total + found(child, side), 0);

    if (root) {
      for (let above = focus.parent; above; above = above.parent) place(above, 0, 1);
      descend(focus, 0);
    }
    graph.replaceChildren(...boxes);
    graph.style.height = depth * rowHeight + "px";
    detail.textContent = root ? describe(focus) : "";
    status.textContent = !root ? "Nothing of this kind was recorded."
      : wanted ? describe({name: "Found", own: found(root, "own"), base: found(root, "base")})
      : (isDiff() ? "Red costs more than in the baseline, and blue less. " : "") + "Choose a frame to zoom in, and the top one to zoom out.";
  }

  function load() {
    const arm = arms[armBox.selectedIndex];
    diffBox.disabled = !arm.hasBaseline;
    tree = arm.trees[kindBox.value];
    focus = root = tree && grow();
    draw();
  }

  const oneWorkload = arms.every(arm => arm.workload === arms[0].workload);
  armBox.append(...arms.map(arm => new Option(oneWorkload ? arm.arm : arm.workload + ": " + arm.arm)));
  armBox.selectedIndex = Math.max(arms.findIndex(arm => arm.hasBaseline), 0);
  armBox.onchange = kindBox.onchange = diffBox.onchange = load;
  searchBox.oninput = draw;
  load();
})();
