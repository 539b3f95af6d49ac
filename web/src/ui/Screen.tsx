import { Box, Group, Title } from "@mantine/core";
import type { ReactNode } from "react";
import classes from "./Screen.module.css";

interface Props {
  title: string;
  /** Beside the title. */
  tools?: ReactNode;
  /** `reading` is a padded column that scrolls. `full` is a flex column of the whole height, and scrolls nothing. */
  layout?: "reading" | "full";
  children: ReactNode;
}

/** The frame of every screen. */
export function Screen({ title, tools, layout = "reading", children }: Props) {
  return (
    <div className={classes.screen}>
      <title>{`${title} · Stoker`}</title>
      <Group className={classes.bar} gap="xs">
        <Title order={1} size="h3" mr="xs">
          {title}
        </Title>
        {tools}
      </Group>
      {layout === "full" ? (
        <div className={classes.full}>{children}</div>
      ) : (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        <div className={classes.scroller} tabIndex={0}>
          <Box maw={1040} mx="auto" p={{ base: "sm", sm: "lg" }}>
            {children}
          </Box>
        </div>
      )}
    </div>
  );
}
