import { Anchor, UnstyledButton } from "@mantine/core";
import { ChevronRight } from "lucide-react";
import { createContext, type ReactNode, use, useState } from "react";
import { counted } from "@/ui/format";
import { WithOutputLinks } from "./outputLinks";
import classes from "./Transcript.module.css";
import { uncoloured } from "./wording";

/** What the reader has unfolded. It is kept above the rows, which come and go as they scroll. */
export const Unfolded = createContext<Set<string> | null>(null);

function useUnfolded(id: string) {
  const unfolded = use(Unfolded);
  const [open, setOpen] = useState(unfolded?.has(id) ?? false);
  function toggle() {
    unfolded?.[open ? "delete" : "add"](id);
    setOpen(!open);
  }
  return [open, toggle] as const;
}

export function Fold({ id, summary, children }: { id: string; summary: ReactNode; children: ReactNode }) {
  const [open, toggle] = useUnfolded(id);
  return (
    <>
      <UnstyledButton className={classes.fold} aria-expanded={open} onClick={toggle}>
        <ChevronRight className={classes.chevron} />
        {summary}
      </UnstyledButton>
      {open && <div className={classes.folded}>{children}</div>}
    </>
  );
}

interface ClippedProps {
  id: string;
  text: string;
  chars: number;
  children: (text: string) => ReactNode;
}

/** The start of a long text, and a way to the rest. */
export function Clipped({ id, text, chars, children }: ClippedProps) {
  const [open, toggle] = useUnfolded(`all ${id}`);
  if (text.length < chars * 1.25) return children(text);
  return (
    <>
      {children(open ? text : `${text.slice(0, chars)}…`)}
      <Anchor component="button" size="xs" aria-expanded={open} onClick={toggle}>
        {open ? "Show less" : `Show all ${counted(text.length, "character")}`}
      </Anchor>
    </>
  );
}

/** What a program printed. */
export function Printed({ id, text }: { id: string; text: string }) {
  return (
    <Clipped id={id} text={uncoloured(text).trimEnd()} chars={3000}>
      {(shown) => (
        <pre className={classes.printed}>
          <WithOutputLinks text={shown || " "} />
        </pre>
      )}
    </Clipped>
  );
}
