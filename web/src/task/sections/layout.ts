import { useLocalStorage } from "@mantine/hooks";
import type { Panel } from "../slots/types";

type Layout = Record<"order" | "collapsed" | "hidden", string[]>;

const DEFAULT: Layout = { order: [], collapsed: [], hidden: [] };

/** How this browser arranges the sections of every task. */
export function useLayout(sections: Panel[]) {
  const [layout, setLayout, reset] = useLocalStorage({
    key: "task-layout",
    defaultValue: DEFAULT,
    getInitialValueInEffect: false,
  });
  // A section that the stored order does not know goes last.
  const order = [...new Set([...layout.order, ...sections.map(({ id }) => id)])];
  return {
    ...layout,
    sections: sections.toSorted((one, other) => order.indexOf(one.id) - order.indexOf(other.id)),
    reset,
    mark: (list: "collapsed" | "hidden", ids: string[], on: boolean) =>
      setLayout({ ...layout, [list]: [...layout[list].filter((id) => !ids.includes(id)), ...(on ? ids : [])] }),
    /** Puts a section where another is now. */
    move: (id: string, onto: string) =>
      setLayout({ ...layout, order: order.filter((each) => each !== id).toSpliced(order.indexOf(onto), 0, id) }),
  };
}
