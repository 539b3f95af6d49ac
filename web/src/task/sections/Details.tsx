import { Box } from "@mantine/core";
import { DETAILS } from "../slots/details";
import { Slot } from "../slots/Slot";
import type { OfTask } from "../slots/types";

export function Details({ task }: OfTask) {
  return (
    <Box component="dl" m={0}>
      <Slot parts={DETAILS} task={task} />
    </Box>
  );
}
