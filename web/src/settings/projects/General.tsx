import { TextInput } from "@mantine/core";
import type { Project } from "@/api/directory";
import { Fields } from "../parts/Form";
import { ProjectForm } from "./ProjectForm";

export function General({ project }: { project: Project }) {
  return (
    <ProjectForm project={project} part="general">
      {(form) => (
        <Fields>
          <TextInput label="Name" {...form.text("name")} />
        </Fields>
      )}
    </ProjectForm>
  );
}
