import type { ReactNode } from "react";
import classes from "./Sections.module.css";

/** A row of the Details section. */
export function Detail({ label, children }: { label: string; children: ReactNode }) {
  return (
    <div className={classes.detail}>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </div>
  );
}
