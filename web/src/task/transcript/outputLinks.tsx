/** An agent's mentions of its summary and its commit message open them. */

import { Anchor } from "@mantine/core";
import { type ComponentProps, createContext, createElement, type FunctionComponent, type ReactNode, use } from "react";
import type { Components } from "react-markdown";
import { Link, useLocation } from "react-router";
import { Markdown, safeElements } from "@/ui/Markdown";

/** The key of the task whose agent is speaking. */
export const Speaking = createContext("");

// The whole path only: in a container, or in a sandbox on the host.
const MENTION =
  /(?<![\w./~-])((?:\/[\w./-]{1,300}\/sandboxes\/TA-\d+)?\/task-output\/(?:summary\.md|commit-message\.txt))(?![\w/-]|\.\w)/;

const piecesOf = (text: string) => (text.includes("/task-output/") ? text.split(MENTION) : [text]);

function OutputLink({ path, children }: { path: string; children: ReactNode }) {
  const key = use(Speaking);
  const { pathname, search } = useLocation();
  const query = new URLSearchParams(search);
  if (pathname !== `/tasks/${key}`) query.set("task", key);
  const hash = path.endsWith("summary.md") ? "section=summary" : "dialog=commit-message";
  return (
    <Anchor component={Link} to={{ search: `${query}`, hash }} inherit underline="always">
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
    piecesOf(href)[1] === href ? (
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
