import { TextInput } from "@mantine/core";
import { client } from "@/api/client";
import type { Project } from "@/api/directory";
import { Fields, Form } from "../parts/Form";
import { Page } from "../parts/Page";
import { SECRET } from "../parts/Rows";
import { useForm } from "../parts/useForm";
import { useGoTo } from "../parts/useGoTo";

export function NewProject() {
  const goTo = useGoTo();
  return (
    <Page title="New project" back={["Projects", "/settings/projects"]}>
      <NewProjectForm onDone={({ id }) => goTo(`/settings/projects/${id}/general`)} />
    </Page>
  );
}

export function NewProjectForm({ onDone }: { onDone?: (project: Project) => void }) {
  const form = useForm({
    id: "new-project",
    saved: { name: "", url: "", token: "" },
    // People paste URLs that hold a token.
    secret: ["url", "token"],
    send: ({ values: { name, url, token } }) =>
      client.POST("/projects", { body: { name, repositories: url.trim() ? [{ url, token: token || null }] : [] } }),
    onDone,
  });
  return (
    <Form form={form} submit="Create project">
      <Fields>
        <TextInput label="Name" required {...form.text("name")} />
        <TextInput
          label="Repository"
          description="An https or ssh URL, or a path on Stoker's machine. With none, tasks start in an empty folder."
          spellCheck={false}
          {...form.text("url")}
          error={form.error("repositories.0.url")}
        />
        {form.values.url.startsWith("https:") && (
          <TextInput
            label="Token"
            description="For a private repository. It never reaches a sandbox."
            {...SECRET}
            {...form.text("token")}
            error={form.error("repositories.0.token")}
          />
        )}
      </Fields>
    </Form>
  );
}
