import { createContext, type ReactNode, use, useMemo, useState } from "react";

interface Selection {
  keys: ReadonlySet<string>;
  toggle: (key: string) => void;
  select: (keys: string[]) => void;
}

const SelectionContext = createContext<Selection | null>(null);

export const useSelection = () => use(SelectionContext) as Selection;

export function SelectionProvider({ children }: { children: ReactNode }) {
  const [keys, setKeys] = useState<ReadonlySet<string>>(new Set());
  const selection = useMemo<Selection>(
    () => ({
      keys,
      toggle: (key) => setKeys(new Set(keys.has(key) ? [...keys].filter((each) => each !== key) : [...keys, key])),
      select: (chosen) => setKeys(new Set(chosen)),
    }),
    [keys],
  );
  return <SelectionContext value={selection}>{children}</SelectionContext>;
}
