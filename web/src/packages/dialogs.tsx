import { ActionIcon, Menu, Tooltip } from "@mantine/core";
import { modals } from "@mantine/modals";
import { Download, FolderInput } from "lucide-react";
import type { OfTask } from "@/task/slots/types";
import { useMayCreate } from "@/tasks/allowed";
import { later } from "@/ui/later";

const ExportDialog = later(async () => (await import("./ExportDialog")).ExportDialog);
const ImportDialog = later(async () => (await import("./ImportDialog")).ImportDialog);

export function openImport() {
  const children = <ImportDialog />;
  modals.open({ modalId: "import", title: "Import a task", closeOnClickOutside: false, children });
}

export function ImportButton() {
  if (!useMayCreate()) return null;
  return (
    <Tooltip label="Import a task">
      <ActionIcon variant="default" size={30} aria-label="Import a task" onClick={openImport}>
        <FolderInput />
      </ActionIcon>
    </Tooltip>
  );
}

export function ExportItem({ task }: OfTask) {
  const children = <ExportDialog task={task} />;
  const open = () =>
    modals.open({ modalId: "export", title: `Export ${task.key}`, closeOnClickOutside: false, children });
  return (
    <Menu.Item leftSection={<Download />} onClick={open}>
      Export…
    </Menu.Item>
  );
}
