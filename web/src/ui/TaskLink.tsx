import { Anchor, type AnchorProps } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { useLinkHere } from "./address";

/** Opens a task in the drawer. */
export function TaskLink({ task, children, ...style }: { task: string; children?: ReactNode } & AnchorProps) {
  return (
    <Anchor component={Link} to={useLinkHere()({ task })} inherit {...style}>
      {children ?? task}
    </Anchor>
  );
}
