// Brings in the rest of a list as a reader would: by scrolling, or else by pressing "load more".
// Rows that the page drops on the way are remembered, and put back at the end.
(() => {
  const fewest = 3;
  const things = "(?: (?:\\d+ )?(?:more )?(?:results?|items?|products?|posts?|articles?|stories|jobs|events|news|entries|listings|records|comments|reviews|rows|books))?";
  const more = new RegExp(
    `^(?:(?:load|show|see|view|display) (?:\\d+ )?(?:more|older|next)(?: \\d+)?${things}|(?:more|older)${things}` +
    "|(?:\\S+ )?더 ?(?:보기|불러오기)|(?:もっと|さらに)(?:見る|みる|表示|読み込む)|(?:加载|查看|显示|載入|顯示)更多|更多" +
    "|(?:mehr|weitere)(?: \\S+)? (?:laden|anzeigen)|(?:voir|afficher|charger) plus(?: d\\S+(?: \\S+)?)?" +
    "|(?:ver|cargar|mostrar|carregar) (?:más|mais)(?: \\S+)?|(?:carica|mostra) (?:altr[io]|di più)(?: \\S+)?" +
    "|(?:laad|toon) meer|meer (?:laden|tonen)|(?:показать|загрузить) ещ[её](?: \\d+)?|pokaż więcej|načíst další|visa fler)$");
  const placeholder = /^\W*(?:loading|로딩|読み込み|加载)[^\d]{0,12}$/i;
  /** For each element that holds like rows: every row seen in it, and those that it has now. */
  let lists = new Map();
  const useless = new WeakSet();
  let pressed = null;

  const kind = (element) => element.localName + "." + (element.classList[0] ?? "");
  const path = (element) => (element ? `${path(element.parentElement)}/${kind(element)}#${element.id}` : "");
  const isShown = (element) => element.getClientRects().length > 0;

  function rowsOf(holder, wanted) {
    const rows = [...holder.children].filter((row) => !/^(script|style)$/.test(row.localName) && row.textContent.trim());
    const byTag = Object.values(Object.groupBy(rows, (row) => row.localName));
    const like = byTag.find((own) => wanted ? own[0].localName === wanted : 2 * own.length > rows.length) ?? [];
    const size = holder.textContent.length;
    if (!wanted && (like.length < fewest || like.some((row) => row.textContent.length > 0.7 * size))) return [];
    return like.filter((row) => !placeholder.test(row.textContent) && !more.test(label(row)));
  }

  function label(element) {
    const text = (element.textContent.trim() || element.value || element.ariaLabel || "").toString();
    if (text.length > 200) return "";
    return text.toLowerCase().replace(/\(.*\)|\d+ ?(?:\/|of) ?\d+|[^\p{L}\p{N}\s'’]/gu, " ").replace(/\s+/g, " ").trim();
  }

  /** A key for each row: its text and link, numbered where rows are equal. An unchanged row keeps its key. */
  function keysOf(rows, before) {
    const texts = rows.map((row) => ` ${row.textContent} ${row.querySelector("a[href]")?.getAttribute("href")}`);
    const kept = rows.map((row, at) => (before.get(row)?.replace(/^\d+/, "") === texts[at] ? before.get(row) : null));
    const taken = new Set(kept), counts = new Map();
    return new Map(rows.map((row, at) => {
      let key = kept[at];
      while (!key || (!kept[at] && taken.has(key))) {
        counts.set(texts[at], (counts.get(texts[at]) ?? 0) + 1);
        key = counts.get(texts[at]) + texts[at];
      }
      return [row, key];
    }));
  }

  /** Takes note of the rows that the page has now, and says how many of them are new. */
  function observe() {
    const gone = [...lists].filter(([holder]) => !holder.isConnected).map(([, list]) => list);
    const before = lists, dropping = [];
    let added = 0;
    lists = new Map();
    for (const holder of document.querySelectorAll("body, body *")) {
      if (!before.has(holder) && holder.childElementCount < fewest) continue;
      if (dropping.some((outer) => outer.contains(holder)) || holder.closest("svg, select")) continue;
      const twins = gone.length ? gone.filter((list) => list.path === path(holder)) : [];
      const known = before.get(holder) ?? (twins.length === 1 ? twins[0] : null);
      const rows = rowsOf(holder, known?.tag);
      if (!known && !rows.length) continue;
      const list = known ?? { path: path(holder), tag: rows[0].localName, seen: new Map(), now: new Map() };
      // Rows that are used again need not stand in the order in which they are shown.
      if (rows.length && getComputedStyle(rows[0]).position === "absolute") {
        const boxes = new Map(rows.map((row) => [row, row.getBoundingClientRect()]));
        rows.sort((a, b) => boxes.get(a).y - boxes.get(b).y || boxes.get(a).x - boxes.get(b).x);
      }
      const now = keysOf(rows, list.now);
      // A row that changes where it stands, as a clock does, is still the same row.
      const keys = new Set(now.values()), origin = holder.getBoundingClientRect().y - holder.scrollTop;
      const changed = rows.filter((row) => list.now.has(row) && !keys.has(list.now.get(row)));
      const places = new Map(rows.map((row) => [row, Math.round(row.getBoundingClientRect().y - origin)]));
      const isShifted = [...now].some(([row, key]) => list.seen.has(key) && list.now.has(row) && list.now.get(row) !== key);
      const isEdit = (row) => !isShifted && places.get(row) === list.places.get(row) && 2 * changed.length <= rows.length;
      const edits = new Map(changed.filter(isEdit).map((row) => [list.now.get(row), now.get(row)]));
      if (edits.size) list.seen = new Map([...list.seen].map(([key, copy]) => [edits.get(key) ?? key, copy]));
      for (const [row, key] of now) {
        if (known && !list.seen.has(key)) added++;
        if (list.now.get(row) !== key || list.isDropping) list.seen.set(key, row.cloneNode(true));
      }
      lists.set(holder, Object.assign(list, { now, places }));
      if (list.seen.size > now.size && (list.isDropping ||= isMain(holder))) dropping.push(holder);
    }
    return added;
  }

  /** Whether a list is no menu and no row's own, and is about as large as any. */
  function isMain(holder) {
    const size = (each) => each.textContent.length;
    const rivals = [...lists.keys()].filter((each) => !each.contains(holder) && isShown(each) && !each.closest("nav, header, footer, aside"));
    return !holder.closest("nav, header, footer, aside, [role=navigation]") && rivals.every((each) => 3 * size(holder) >= size(each));
  }

  /** Scrolls on, but never past a row that is not there yet. False at the end. */
  function scroll() {
    const scrollers = new Map([[document.scrollingElement, []]]);
    for (const holder of lists.keys()) {
      let scroller = holder;
      const scrolls = (each) => each.scrollHeight > each.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(each).overflowY);
      while (scroller && !scrolls(scroller)) scroller = scroller.parentElement;
      scroller = scroller && scroller !== document.documentElement ? scroller : document.scrollingElement;
      scrollers.set(scroller, [...(scrollers.get(scroller) ?? []), holder]);
    }
    for (const [scroller, holders] of [...scrollers].reverse()) {
      const isPage = scroller === document.scrollingElement, from = scroller.scrollTop;
      const height = isPage ? innerHeight : scroller.clientHeight;
      const edge = isPage ? height : scroller.getBoundingClientRect().bottom;
      const ends = holders.map((holder) => [...lists.get(holder).now.keys()].at(-1)?.getBoundingClientRect().bottom - edge);
      const isUnfinished = holders.some((holder, at) => ends[at] <= height && holder.getBoundingClientRect().bottom > edge + height);
      const next = isUnfinished ? 0 : Math.min(...ends.filter((end) => end > 0));
      scroller.scrollTo({ top: from + Math.max(0.8 * height, Number.isFinite(next) ? next : 0), behavior: "instant" });
      if (scroller.scrollTop > from) return true;
    }
    return false;
  }

  /** Presses what says "load more" right after a main list, unless it leads away or posts a form. */
  function press() {
    const controls = [...document.querySelectorAll("body *")].filter((each) =>
      each.childElementCount < 4 && more.test(label(each)) && isShown(each) &&
      (each.matches("button, a, input[type=button], [role=button], [onclick]") || getComputedStyle(each).cursor === "pointer"));
    for (const found of controls.reverse()) {
      const control = found.closest("button, a") ?? found;
      const isLink = control.matches("a[href]") && !/^\s*(#|javascript:|$)/i.test(control.getAttribute("href"));
      const posts = control.type === "submit" && control.form?.method === "post";
      if (isLink || posts || useless.has(control) || control.matches(":disabled, [aria-disabled=true]")) continue;
      if (control.closest("nav:not([class*=pag]), header, aside")) continue;
      const isAfter = ([holder, { now }]) => {
        const rows = [...now.keys()];
        return rows.length && isShown(holder) && !rows.some((row) => row.contains(control)) &&
          rows.at(-1).compareDocumentPosition(control) & Node.DOCUMENT_POSITION_FOLLOWING && isMain(holder);
      };
      const isInRow = [...lists.values()].some(({ now }) =>
        [...now.keys()].some((row) => row.contains(control)) &&
        [...now.keys()].filter((row) => controls.some((each) => row.contains(each))).length > 1);
      // A list may start with fewer rows than it takes to be known as one.
      if (!isInRow && ([...lists].some(isAfter) || /load|불러|laden|charger|cargar/.test(label(control)))) {
        (pressed = control).click();
        return true;
      }
    }
    return false;
  }

  let size = 0;
  window.xqmidMore = {
    /** How many rows have come since the last call. A control that has brought nothing is not pressed again. */
    observe(isSettled) {
      const added = observe() || Number(pressed !== null && document.body.textContent.length > size + 20);
      if (pressed && !added && isSettled) useless.add(pressed);
      if (added || isSettled) pressed = null;
      size = document.body?.textContent.length;
      return added;
    },
    /** The height of all that can be scrolled through. */
    extent: () => Math.max(0, ...[document.documentElement, ...lists.keys()].map((each) => each.scrollHeight)),
    async advance() {
      const action = !document.body ? "" : scroll() ? "scroll" : !pressed && press() ? "press" : "";
      // Scroll events and observers of intersections come with the next frames.
      if (action) for (let frames = 2; frames--; ) await new Promise(requestAnimationFrame);
      return action;
    },
    restore() {
      for (const [holder, { seen, now, isDropping }] of lists) {
        if (!isDropping || seen.size === now.size) continue;
        const present = new Map([...now].map(([row, key]) => [key, row]));
        const mark = new Text();
        now.size ? [...now.keys()][0].before(mark) : holder.append(mark);
        for (const [key, copy] of seen) mark.before(present.get(key) ?? copy);
      }
    },
  };
})();
