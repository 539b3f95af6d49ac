import { Text } from "@mantine/core";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { WithCode } from "@/ui/WithCode";
import classes from "./Task.module.css";

interface Props {
  icon: LucideIcon;
  color: string;
  title: string;
  children?: ReactNode;
}

export function Notice({ icon: Icon, color, title, children }: Props) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div className={classes.notice} role="status" tabIndex={0}>
      <Icon color={`var(--mantine-color-${color}-text)`} />
      <div>
        <Text fw={children ? 500 : 400}>
          <WithCode text={title} />
        </Text>
        {children}
      </div>
    </div>
  );
}
