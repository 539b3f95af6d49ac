import { Alert, Button, Checkbox, FileInput, Group, Stack, Text } from "@mantine/core";
import { modals } from "@mantine/modals";
import { useMutation } from "@tanstack/react-query";
import { FileArchive } from "lucide-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import type { Schemas } from "@/api/client";
import { byName, Choice } from "@/settings/parts/Choice";
import { useProjectsWith } from "@/tasks/allowed";
import { useLinkTo, useProjectId } from "@/ui/address";
import { Refusal } from "@/ui/Loaded";
import { Bar, Choices, LABELLED, Notes, useAbortOnClose } from "./parts";
import { type Headway, type Imported, upload } from "./transfer";

type Mode = Schemas["ImportMode"];

const MODES: Record<Mode, [string, string]> = {
  preserve: ["What it was", "A finished task or an objective stays one. Anything else is staged."],
  staged: ["A staged task", "Its sandbox is made ready, and it waits for your prompt."],
  running: ["A running task", "An agent starts on it as soon as one is free."],
  objective: ["An objective", "To launch later, as often as you like."],
};

const hasFailed = (made: Imported) => "key" in made && made.hold === "setup_failed";

export function ImportDialog() {
  const [file, setFile] = useState<File | null>(null);
  const [projectId, setProjectId] = useState<string | null>(null);
  const [mode, setMode] = useState<Mode>("preserve");
  const [strict, setStrict] = useState(false);
  const [headway, report] = useState<Headway>({ label: "Uploading" });
  const projects = useProjectsWith("tasks:create").filter((project) => !project.demo);
  const [navigate, linkTo, shown, newSignal] = [useNavigate(), useLinkTo(), useProjectId(), useAbortOnClose()];

  function open(made: Imported) {
    modals.close("import");
    navigate(linkTo("key" in made ? `/tasks/${made.key}` : "/objectives", { project: shown && made.project_id }));
  }

  const sending = useMutation({
    meta: { quiet: true },
    mutationFn(chosen: File) {
      const query = { project_id: projectId, default_project_id: shown, mode, require_matching_base: strict };
      report({ label: "Uploading" });
      return upload(chosen, query, report, newSignal());
    },
    onSuccess(made) {
      if (!made.imported?.differences.length && !made.imported?.warnings.length && !hasFailed(made)) open(made);
    },
  });
  const busy = sending.isPending;

  if (sending.data) return <Report made={sending.data} onOpen={open} />;
  return (
    <form
      onDragOver={(event) => event.preventDefault()}
      onDrop={(event) => {
        event.preventDefault();
        if (!busy) setFile(event.dataTransfer.files[0] ?? file);
      }}
      onSubmit={(event) => {
        event.preventDefault();
        if (file && !busy) sending.mutate(file);
      }}
    >
      <Stack gap="md">
        <FileInput
          label="Package"
          placeholder="Choose an exported ZIP, or drop it here"
          accept=".zip,application/zip"
          leftSection={<FileArchive />}
          leftSectionPointerEvents="none"
          data-autofocus
          disabled={busy}
          value={file}
          onChange={setFile}
        />
        <Choice
          label="Project"
          none="The one that the package names"
          data={byName(projects)}
          disabled={busy}
          value={projectId}
          onChange={setProjectId}
        />
        <Choices label="Import as" choices={MODES} value={mode} onChange={setMode} disabled={busy} />
        <Checkbox
          size="xs"
          styles={LABELLED}
          label="Require a matching base"
          description="Apply nothing if a repository's commit, branch or remote differs."
          disabled={busy}
          checked={strict}
          onChange={(event) => setStrict(event.target.checked)}
        />
        {busy && <Bar headway={headway} />}
        <Refusal error={sending.error} />
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={() => modals.close("import")}>
            Cancel
          </Button>
          <Button type="submit" disabled={!file || busy}>
            Import
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

function Report({ made, onOpen }: { made: Imported; onOpen: (made: Imported) => void }) {
  const name = "key" in made ? made.key : "the objective";
  return (
    <Stack gap="md">
      {"key" in made && hasFailed(made) ? (
        <Alert color="red" p="xs" title={`${name} was made, and has failed`} style={{ overflowWrap: "anywhere" }}>
          {made.reason}
        </Alert>
      ) : (
        <>
          <Text>
            Imported as {name}: {made.title}
          </Text>
          <Notes title="Applied to a different base" notes={made.imported?.differences ?? []} />
          <Notes title="Not everything came with it" notes={made.imported?.warnings ?? []} />
        </>
      )}
      <Group justify="flex-end">
        <Button autoFocus onClick={() => onOpen(made)}>
          Open {name}
        </Button>
      </Group>
    </Stack>
  );
}
