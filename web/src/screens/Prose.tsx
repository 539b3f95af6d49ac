import type { Components } from "react-markdown";
import { Markdown, safeElements } from "@/ui/Markdown";
import { TaskLink } from "@/ui/TaskLink";
import { type MarkdownNode, wrapMatches } from "@/ui/wrapMatches";

const KEY = /(?<![\w/-])(TA-\d+)(?![\w-])/;

const PLUGINS = [() => (tree: MarkdownNode) => wrapMatches(tree, KEY, "cite")];
// Markdown itself makes no `cite`.
const ELEMENTS: Components = {
  ...safeElements,
  cite: ({ children }) => <TaskLink task={String(children)} underline="always" />,
};

/** Markdown in which tasks' keys are links. */
export function Prose({ children }: { children: string }) {
  return (
    <Markdown plugins={PLUGINS} components={ELEMENTS}>
      {children}
    </Markdown>
  );
}
