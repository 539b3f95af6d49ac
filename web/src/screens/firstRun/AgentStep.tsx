import { TextInput } from "@mantine/core";
import { client, type Schemas } from "@/api/client";
import type { Project } from "@/api/directory";
import { Credential, KINDS, type Kind } from "@/settings/accounts/Credential";
import { ProviderRows } from "@/settings/agents/AgentFields";
import { PROVIDERS } from "@/settings/agents/words";
import { Fields, Form, Row } from "@/settings/parts/Form";
import { useAccounts, useProviders } from "@/settings/parts/lists";
import { useForm } from "@/settings/parts/useForm";

interface Values extends Pick<Schemas["NewAgent"], "name" | "provider" | "command"> {
  kind?: Kind;
  secret: string;
  base_url?: string | null;
}

const BLANK: Values = { name: "", provider: "claude-code", secret: "" };

export function AgentStep({ project }: { project: Project }) {
  const providers = useProviders().data;
  const accounts = useAccounts().data?.filter(({ server, project_ids }) => !server || project_ids.includes(project.id));

  function signIn({ provider, kind }: Values) {
    const kinds = providers?.find(({ name }) => name === provider)?.accounts ?? [];
    const stored = accounts?.find((account) => kinds.includes(account.kind));
    return { kinds, stored, needed: stored ? undefined : (kinds.find((each) => each === kind) ?? kinds[0]) };
  }

  const form = useForm({
    id: "first-agent",
    saved: BLANK,
    secret: ["secret"],
    async send({ values, values: { name, provider, command, secret, base_url } }) {
      const { needed: kind } = signIn(values);
      if (kind) await client.POST("/accounts", { body: { name: KINDS[kind].label, kind, secret, base_url } });
      return client.POST("/agents", {
        body: { name: name || PROVIDERS[provider].label, provider, command, project_ids: [project.id] },
      });
    },
  });
  const { kinds, stored, needed } = signIn(form.values);
  return (
    providers &&
    accounts && (
      <Form form={form} submit="Create agent">
        <Fields>
          <ProviderRows form={form} />
          {needed && <Credential form={form} kind={needed} among={kinds} />}
          {stored && <Row label="Account">{stored.name}</Row>}
          <TextInput label="Name" placeholder={PROVIDERS[form.values.provider].label} {...form.text("name")} />
        </Fields>
      </Form>
    )
  );
}
