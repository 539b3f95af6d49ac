import { useQuery } from "@tanstack/react-query";
import { client } from "@/api/client";
import { everyItem } from "@/api/directory";
import { Panel } from "../parts/Page";
import { Secrets } from "../parts/Secrets";

export function PersonalSecrets() {
  const secrets = useQuery({
    queryKey: ["personal-secrets"],
    queryFn: () => everyItem((query) => client.GET("/me/secrets", { params: { query } })),
  });
  return (
    <Panel
      title="Personal secrets"
      hint="Only tasks that you own get these. Whoever may instruct such a task can have its agent use them."
    >
      <Secrets
        id="me"
        query={secrets}
        put={(name, value) => client.PUT("/me/secrets/{name}", { params: { path: { name } }, body: { value } })}
        remove={(name) => client.DELETE("/me/secrets/{name}", { params: { path: { name } } })}
      />
    </Panel>
  );
}
