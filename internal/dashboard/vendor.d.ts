// What the scripts in assets/ use of those in assets/vendor/.

declare const Idiomorph: {
  morph(
    from: Element,
    to: Element,
    options: {
      callbacks: {
        beforeNodeMorphed(from: Node): boolean;
        beforeAttributeUpdated(name: string): boolean;
      };
    },
  ): void;
};

interface MarkdownToken {
  content: string;
  attrs: [string, string][] | null;
  attrSet(name: string, value: string): void;
}

declare function markdownit(options: { html: boolean; linkify: boolean }): {
  render(source: string): string;
  validateLink(address: string): boolean;
  utils: { escapeHtml(text: string): string };
  renderer: {
    rules: Record<string, (tokens: MarkdownToken[], index: number) => string>;
  };
};
