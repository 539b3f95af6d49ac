import type { ReactNode } from "react";
import { client } from "@/api/client";
import type { Project } from "@/api/directory";
import { useAdministrator } from "../parts/administrator";
import { Form } from "../parts/Form";
import { type FormState, useForm } from "../parts/useForm";

interface Props {
  project: Project;
  /** Names the draft. */
  part: string;
  children: (form: FormState<Project>) => ReactNode;
}

/** Edits any of a project's fields. */
export function ProjectForm({ project, part, children }: Props) {
  const form = useForm({
    id: `${project.id}:${part}`,
    saved: project,
    secret: ["repositories"],
    send: ({ changes, header }) =>
      client.PATCH("/projects/{project_id}", { params: { path: { project_id: project.id }, header }, body: changes }),
  });
  return (
    <Form form={form} readOnly={!useAdministrator()}>
      {children(form)}
    </Form>
  );
}
