import { useQuery } from "@tanstack/react-query";
import { client } from "@/api/client";
import { everyItem, type Project, useAdministrator } from "@/api/directory";
import { Panel } from "../parts/Page";
import { Secrets } from "../parts/Secrets";

const ONE = "/projects/{project_id}/secrets/{name}";

export const useSecrets = ({ id: project_id }: Project) =>
  useQuery({
    queryKey: ["secrets", project_id],
    queryFn: () =>
      everyItem((query) => client.GET("/projects/{project_id}/secrets", { params: { path: { project_id }, query } })),
    enabled: useAdministrator(),
  });

export function ProjectSecrets({ project }: { project: Project }) {
  const params = (name: string) => ({ path: { project_id: project.id, name } });
  return (
    <Panel title="Secrets" hint="Stored encrypted, given to every task's sandbox, and redacted from what agents print.">
      <Secrets
        id={project.id}
        query={useSecrets(project)}
        put={(name, value) => client.PUT(ONE, { params: params(name), body: { value } })}
        remove={(name) => client.DELETE(ONE, { params: params(name) })}
      />
    </Panel>
  );
}
