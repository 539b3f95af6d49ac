import type { Components } from "react-markdown";
import { Markdown, safeElements } from "@/ui/Markdown";
import { TaskLink } from "@/ui/TaskLink";

interface Node {
  type: string;
  value?: string;
  children?: Node[];
  data?: { hName: string };
}

const KEY = /(?<![\w/-])(TA-\d+)(?![\w-])/;

function linkKeys(node: Node) {
  if (!node.children || node.type.startsWith("link")) return;
  node.children = node.children.flatMap((child): Node[] => {
    linkKeys(child);
    if (child.type !== "text" || !child.value) return [child];
    // Splitting on a group puts each match at an odd place.
    return child.value.split(KEY).map((value, place) => {
      const text = { type: "text", value };
      return place % 2 ? { type: "taskKey", data: { hName: "cite" }, children: [text] } : text;
    });
  });
}

const PLUGINS = [() => linkKeys];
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
