export interface MarkdownNode {
  type: string;
  value?: string;
  children?: MarkdownNode[];
  data?: { hName: string };
}

/** Puts each match of the pattern's one group in an element. Links and code are left alone. */
export function wrapMatches(node: MarkdownNode, pattern: RegExp, element: string) {
  if (!node.children || node.type.startsWith("link")) return;
  node.children = node.children.flatMap((child): MarkdownNode[] => {
    wrapMatches(child, pattern, element);
    if (child.type !== "text" || !child.value) return [child];
    // Splitting on a group puts each match at an odd place.
    return child.value.split(pattern).map((value, place) => {
      const text = { type: "text", value };
      return place % 2 ? { type: "match", data: { hName: element }, children: [text] } : text;
    });
  });
}
