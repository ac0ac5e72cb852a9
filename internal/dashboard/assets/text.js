// Turns the text that the server sent into Markdown, and marks what a search found.

/** @type {ReturnType<typeof markdownit> | undefined} */
let renderer;

/** Transcripts are not trusted: HTML stays text, no image is loaded, and links lead only to the web. */
function safeRenderer() {
  const markdown = markdownit({ html: false, linkify: false });
  const { escapeHtml } = markdown.utils;
  const rules = markdown.renderer.rules;
  markdown.validateLink = (address) => /^(https?|mailto):/i.test(address);
  rules.image = (tokens, i) => `<span class="tag">image: ${escapeHtml(tokens[i].content)}</span>`;
  rules.link_open = (tokens, i) => {
    const address = escapeHtml(tokens[i].attrs?.[0][1] ?? "");
    return `<a href="${address}" title="${address}" target="_blank" rel="noopener noreferrer">`;
  };
  // A column's alignment would be an inline style, which the content policy refuses.
  rules.th_open = () => "<th>";
  rules.td_open = () => "<td>";
  return markdown;
}

/** @param {ParentNode} root */
export function renderMarkdown(root) {
  for (const element of root.querySelectorAll(".markdown")) {
    renderer ??= safeRenderer();
    element.innerHTML = renderer.render(element.textContent ?? "");
    element.classList.add("rendered");
  }
}

export function highlightSearch() {
  const query = new URLSearchParams(location.search).get("q")?.trim().toLowerCase();
  const results = document.querySelector("#timeline, .list tbody");
  if (!CSS.highlights) return;
  const found = new Highlight();
  if (query && results) {
    const walker = document.createTreeWalker(results, NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode()); ) {
      const original = node.nodeValue ?? "";
      const text = original.toLowerCase().slice(0, original.length);
      for (let at = -1; (at = text.indexOf(query, at + 1)) >= 0; ) {
        found.add(new StaticRange({ startContainer: node, startOffset: at, endContainer: node, endOffset: at + query.length }));
      }
    }
  }
  CSS.highlights.set("found", found);
}
