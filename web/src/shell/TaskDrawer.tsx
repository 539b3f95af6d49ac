import { Drawer } from "@mantine/core";
import { useLocation } from "react-router";
import { useParameter } from "@/ui/address";
import { later } from "@/ui/later";
import { useUnderModal } from "@/ui/useUnderModal";

export const TaskView = later(async () => (await import("@/task/TaskView")).TaskView);

/** Shows the task that the address names, over any screen. */
export function TaskDrawer() {
  const [key, setKey] = useParameter("task");
  const close = () => setKey(null);
  const place = new URLSearchParams(useLocation().hash.slice(1));
  const underDialog = useUnderModal() || place.has("dialog") || place.has("section");
  return (
    <Drawer.Root
      opened={!!key}
      onClose={close}
      size="min(100%, 1080px)"
      position="right"
      closeOnEscape={!underDialog}
      zIndex={150}
    >
      <Drawer.Overlay backgroundOpacity={0.3} />
      <Drawer.Content aria-label={`Task ${key}`} styles={{ content: { display: "flex", flexDirection: "column" } }}>
        <div tabIndex={-1} data-autofocus style={{ outline: "none" }} />
        {key && <TaskView key={key} taskKey={key} onClose={close} />}
      </Drawer.Content>
    </Drawer.Root>
  );
}
