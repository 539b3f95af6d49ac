/** An agent's mentions of a file open it: in the file browser, or where its summary and commit message show. */

import { Anchor } from "@mantine/core";
import { type ComponentProps, createContext, createElement, type FunctionComponent, type ReactNode, use } from "react";
import type { Components } from "react-markdown";
import { Link, useLocation } from "react-router";
import { isPath, isRelativePath, piecesOf, placeOf } from "@/inside/paths";
import { Markdown, safeElements } from "@/ui/Markdown";

/** The key of the task whose agent is speaking. */
export const Speaking = createContext("");

function OutputLink({ path, children }: { path: string; children: ReactNode }) {
  const key = use(Speaking);
  const { pathname, search } = useLocation();
  const query = new URLSearchParams(search);
  if (pathname !== `/tasks/${key}`) query.set("task", key);
  return (
    <Anchor component={Link} to={{ search: `${query}`, hash: placeOf(path) }} inherit underline="always">
      {children}
    </Anchor>
  );
}

/** Plain text. */
export function WithOutputLinks({ text }: { text: string }) {
  return piecesOf(text).map((piece, index) =>
    index % 2 ? (
      // biome-ignore lint/suspicious/noArrayIndexKey: the text never changes
      <OutputLink key={index} path={piece}>
        {piece}
      </OutputLink>
    ) : (
      piece
    ),
  );
}

interface Node {
  type: string;
  value?: string;
  url?: string;
  children?: Node[];
}

function linkMentions(parent: Node) {
  parent.children = parent.children?.flatMap((node): Node[] => {
    if (node.type !== "text" && node.type !== "inlineCode") {
      if (node.children && node.type !== "link") linkMentions(node);
      return [node];
    }
    if (node.type === "inlineCode" && isRelativePath(node.value ?? "")) {
      return [{ type: "link", url: `./${node.value}`, children: [node] }];
    }
    return piecesOf(node.value ?? "").flatMap((value, index): Node[] => {
      const piece = { type: node.type, value };
      return index % 2 ? [{ type: "link", url: value, children: [piece] }] : value ? [piece] : [];
    });
  });
}

const PLUGINS = [() => linkMentions];
const ELEMENTS: Components = {
  ...safeElements,
  a: ({ href = "", children }) =>
    isPath(href) ? (
      <OutputLink path={href}>{children}</OutputLink>
    ) : (
      createElement(safeElements.a as FunctionComponent<ComponentProps<"a">>, { href }, children)
    ),
};

export function AgentMarkdown({ text }: { text: string }) {
  return (
    <Markdown components={ELEMENTS} plugins={PLUGINS}>
      {text}
    </Markdown>
  );
}
