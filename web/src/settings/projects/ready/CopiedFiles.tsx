import { ActionIcon, Button, FileButton, Textarea, TextInput } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { FileKey, Trash2, Upload } from "lucide-react";
import { client } from "@/api/client";
import { everyItem, type Project } from "@/api/directory";
import { confirm } from "@/ui/confirm";
import { fullTime } from "@/ui/format";
import { Fields, Form } from "../../parts/Form";
import { Panel } from "../../parts/Page";
import { CODE } from "../../parts/Rows";
import { Table } from "../../parts/Table";
import { useForm } from "../../parts/useForm";

const ONE = "/projects/{project_id}/files/{path}";

export function CopiedFiles({ project: { id: project_id, repositories } }: { project: Project }) {
  const params = (path: string) => ({ path: { project_id, path } });
  const query = useQuery({
    queryKey: ["copied-files", project_id],
    queryFn: () =>
      everyItem((query) => client.GET("/projects/{project_id}/files", { params: { path: { project_id }, query } })),
  });
  const removal = useMutation({ mutationFn: (path: string) => client.DELETE(ONE, { params: params(path) }) });
  const form = useForm({
    id: `${project_id}:copied-file`,
    saved: { path: "", content: "" },
    secret: ["content"],
    send: ({ values: { path, content } }) => client.PUT(ONE, { params: params(path), body: { content } }),
  });
  const take = async (file: File | null) => {
    if (!file) return;
    const content = await file.text();
    form.set("content", content);
    if (!form.values.path) form.set("path", file.name);
  };
  const askToRemove = (path: string) =>
    confirm(`Remove ${path}?`, "Each workspace loses its copy at its next turn.", "Remove", () => removal.mutate(path));
  const chooser = (
    <FileButton onChange={take} inputProps={{ "aria-label": "File to copy in" }}>
      {(props) => (
        <Button variant="default" leftSection={<Upload />} {...props}>
          Choose a file
        </Button>
      )}
    </FileButton>
  );
  return (
    <Panel
      title="Files to copy in"
      hint="Ignored files that every workspace needs. They are stored encrypted, and no checkpoint takes them."
      action={chooser}
    >
      <Table
        query={query}
        rowKey={({ path }) => path}
        name={{ title: "Path", cell: ({ path }) => path }}
        columns={[{ title: "Stored", cell: ({ created_at }) => fullTime(created_at) }]}
        action={({ path }) => (
          <ActionIcon aria-label={`Remove ${path}`} display="flex" onClick={() => askToRemove(path)}>
            <Trash2 />
          </ActionIcon>
        )}
        empty={{ icon: FileKey, title: "No files", hint: "A task gets only what is committed, so add .env here." }}
      />
      <Form
        form={form}
        submit={query.data?.some(({ path }) => path === form.values.path) ? "Replace file" : "Add file"}
      >
        <Fields>
          <TextInput
            label="Path"
            description={
              repositories.length > 1 ? "Begin with the repository's name." : "From the top of the repository."
            }
            placeholder={repositories.length > 1 ? `${repositories[0]?.name}/.env` : ".env"}
            required
            {...CODE}
            {...form.text("path")}
          />
          <Textarea
            label="Content"
            description="Never shown again."
            autoComplete="off"
            autosize
            minRows={4}
            maxRows={14}
            {...CODE}
            {...form.text("content")}
          />
        </Fields>
      </Form>
    </Panel>
  );
}
