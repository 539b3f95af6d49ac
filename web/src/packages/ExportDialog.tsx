import { Button, Group, Stack, Text } from "@mantine/core";
import { modals } from "@mantine/modals";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { client, type Schemas } from "@/api/client";
import { bytes } from "@/ui/format";
import { Refusal } from "@/ui/Loaded";
import { showDone } from "@/ui/toasts";
import { Bar, Choices, Notes, useAbortOnClose } from "./parts";
import { type Headway, save } from "./transfer";

type Mode = Schemas["WorkspaceMode"];

const MODES: Record<Mode, [string, string]> = {
  delta: ["Changed files", "What differs from the base, up to 256 MB and 20,000 files."],
  full: ["Whole workspace", "Every file, with dependencies and whatever else git ignores."],
  none: ["No files", "Only the instructions, the conversation and the output."],
};

export function ExportDialog({ task }: { task: Schemas["TaskView"] }) {
  const [workspace, setWorkspace] = useState<Mode>(task.imported?.workspace === "full" ? "full" : "delta");
  const [headway, report] = useState<Headway>({ label: "Packing" });
  const [newSignal, name] = [useAbortOnClose(), `${task.key}.zip`];
  const saving = useMutation({
    meta: { quiet: true },
    mutationFn() {
      const params = { path: { key: task.key }, query: { workspace } };
      return save(client.GET("/tasks/{key}/export", { params, parseAs: "stream", signal: newSignal() }), name, report);
    },
    onSuccess({ size, notes }) {
      if (notes.length > 0) return;
      modals.close("export");
      showDone(`Saved ${name} (${bytes(size)})`);
    },
  });

  function choose(mode: Mode) {
    setWorkspace(mode);
    saving.reset();
  }

  return (
    <Stack gap="md">
      <Choices label="Workspace" choices={MODES} value={workspace} onChange={choose} disabled={saving.isPending} />
      <Text size="xs" c="dimmed">
        The ZIP holds source code and the whole conversation. Look inside before you send it outside your organization.
      </Text>
      {saving.isPending && <Bar headway={headway} />}
      <Notes title={`Saved ${name}, with something to know`} notes={saving.data?.notes ?? []} />
      <Refusal error={saving.error} />
      <Group justify="flex-end" gap="xs">
        <Button variant="default" onClick={() => modals.close("export")}>
          {saving.isSuccess ? "Close" : "Cancel"}
        </Button>
        {!saving.isSuccess && (
          <Button data-autofocus disabled={saving.isPending} onClick={() => saving.mutate()}>
            Export
          </Button>
        )}
      </Group>
    </Stack>
  );
}
