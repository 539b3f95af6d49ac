import type { ReactNode } from "react";
import { client, type Schemas } from "@/api/client";
import type { Project } from "@/api/directory";
import { useAdministrator } from "@/api/directory";
import { Form } from "../parts/Form";
import { type FormState, useForm } from "../parts/useForm";

/** The project in the shape that an edit takes. */
function editable({ repositories, settings, ...project }: Project) {
  const { cost_usd, tokens, seconds } = settings.family_budget ?? {};
  return {
    ...project,
    repositories: repositories.map(({ name: _, ...repository }) => repository),
    settings: { ...settings, family_budget: { max_cost_usd: cost_usd, max_tokens: tokens, max_seconds: seconds } },
  };
}

interface Props {
  project: Project;
  /** Names the draft. */
  part: string;
  children: (form: FormState<ReturnType<typeof editable>>) => ReactNode;
}

/** Edits any of a project's fields. */
export function ProjectForm({ project, part, children }: Props) {
  const form = useForm({
    id: `${project.id}:${part}`,
    saved: editable(project),
    secret: ["repositories"],
    send({ changes, values, header }) {
      const body: Schemas["ProjectEdit"] = changes;
      // It is replaced whole, so a limit that was left out would be lifted.
      if (body.settings?.family_budget) body.settings.family_budget = values.settings.family_budget;
      return client.PATCH("/projects/{project_id}", { params: { path: { project_id: project.id }, header }, body });
    },
  });
  return (
    <Form form={form} readOnly={!useAdministrator() || project.demo}>
      {children(form)}
    </Form>
  );
}
