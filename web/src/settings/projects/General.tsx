import { Button, TextInput } from "@mantine/core";
import { api, client } from "@/api/client";
import { type Project, useAdministrator, useAgents } from "@/api/directory";
import { byName, Choice } from "../parts/Choice";
import { Deletion } from "../parts/Deletion";
import { Fields, Row } from "../parts/Form";
import { ProjectForm } from "./ProjectForm";

export function General({ project }: { project: Project }) {
  const agents = useAgents().data?.filter(({ id, demo }) => !demo || id === project.lead_id);
  const usual = agents?.find((agent) => agent.organization_lead);
  return (
    <>
      <ProjectForm project={project} part="general">
        {(form) => (
          <Fields>
            <TextInput label="Name" {...form.text("name")} />
            <Choice
              label="Lead"
              description="It plans work in the chat and reviews it, and takes no tasks here."
              none={usual && !project.demo ? `The organization's (${usual.name})` : "None"}
              data={byName(agents)}
              {...form.value<string | null>("lead_id")}
            />
            <Choice
              label="New tasks are"
              description="Unless their author chooses otherwise. In a shared task, teammates act with its owner's credentials."
              data={[
                { value: "private", label: "Private" },
                { value: "shared", label: "Shared with the project" },
              ]}
              {...form.value<string | null>("settings.default_sharing")}
            />
          </Fields>
        )}
      </ProjectForm>
      {useAdministrator() && <Ending project={project} />}
    </>
  );
}

function Ending({ project: { id, name, archived, demo, version } }: { project: Project }) {
  const edit = api.useMutation("patch", "/projects/{project_id}");
  const path = { project_id: id };
  const toggle = () =>
    edit.mutate({ params: { path, header: { "if-match": `"${version}"` } }, body: { archived: !archived } });
  return (
    <Fields>
      {!demo && (
        <Row
          label={archived ? "This project is archived" : "Archive this project"}
          description="An archived project keeps its tasks, and takes no new ones."
        >
          <Button variant="default" loading={edit.isPending} onClick={toggle}>
            {archived ? "Bring back" : "Archive"}
          </Button>
        </Row>
      )}
      <Deletion
        noun="project"
        name={name}
        consequence="Its settings and secrets go for good. Its tasks must be deleted first."
        send={() => client.DELETE("/projects/{project_id}", { params: { path } })}
        list="/settings/projects"
      />
    </Fields>
  );
}
