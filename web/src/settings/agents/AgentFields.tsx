import { NumberInput, Switch, Text, Textarea, TextInput } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { byName, Choice, ProjectsChoice } from "../parts/Choice";
import { Fields } from "../parts/Form";
import { useAccounts, useProviders } from "../parts/lists";
import { Panel } from "../parts/Page";
import { CODE } from "../parts/Rows";
import type { Binder } from "../parts/useForm";
import { PERMISSIONS, PROVIDERS } from "./words";

export const useProvider = (name: string) => useProviders().data?.find((each) => each.name === name);

/** The provider, with the command if it takes one. */
export function ProviderRows({ form }: { form: Binder }) {
  const providers = useProviders().data ?? [];
  const chosen = form.get<Schemas["Provider"]>("provider");
  const takesCommand = (name: string | null) => providers.find((each) => each.name === name)?.needs_command;
  return (
    <>
      <Choice
        label="Provider"
        description={PROVIDERS[chosen].hint}
        data={providers.map(({ name }) => ({ value: name, label: PROVIDERS[name].label }))}
        {...form.value<string | null>("provider")}
        onChange={(name) => {
          form.set("provider", name);
          form.set("account_id", null);
          if (!takesCommand(name)) form.set("command", null);
        }}
      />
      {takesCommand(chosen) && (
        <Textarea
          label="Command"
          description="Run by sh in the sandbox."
          autosize
          maxRows={12}
          {...CODE}
          {...form.text("command", null)}
        />
      )}
    </>
  );
}

export function AgentFields({ form }: { form: Binder }) {
  const kinds = useProvider(form.get("provider"))?.accounts ?? [];
  const fitting = byName(useAccounts().data?.filter(({ kind }) => kinds.includes(kind)));
  const account = form.get<string | null>("account_id");
  if (account && !fitting.some(({ value }) => value === account))
    fitting.push({ value: account, label: "Someone else's" });
  const refusal = form.error("permissions");
  return (
    <>
      <Fields>
        <TextInput label="Name" required {...form.text("name")} />
        <ProjectsChoice label="Projects" description="Where it takes tasks." {...form.value<string[]>("project_ids")} />
        <ProviderRows form={form} />
        <TextInput
          label="Model"
          placeholder="The provider's default"
          spellCheck={false}
          {...form.text("model", null)}
        />
        {kinds.length > 0 && (
          <Choice
            label="Account"
            description={fitting.length ? undefined : "None fits this provider yet. Its tasks wait until there is one."}
            none="The task owner's"
            data={fitting}
            {...form.value<string | null>("account_id")}
          />
        )}
      </Fields>
      <Panel title="Role" hint="This goes into its system prompt.">
        <Fields>
          <TextInput label="Role" {...form.text("role")} />
          <Textarea label="Expertise" autosize maxRows={6} {...form.text("expertise")} />
          <Textarea label="Job description" autosize minRows={2} maxRows={14} {...form.text("job_description")} />
          <Switch
            label="Lead of the organization"
            description="It leads the projects that have no lead, and takes no tasks."
            {...form.toggle("organization_lead")}
          />
        </Fields>
      </Panel>
      <Panel title="Permissions">
        <Fields>
          {PERMISSIONS.map(({ name, label, hint }) => (
            <Switch key={name} label={label} description={hint} {...form.toggle(`permissions.${name}`)} />
          ))}
          {refusal && (
            <Text role="alert" c="var(--mantine-color-error)">
              {refusal}
            </Text>
          )}
          <Switch
            label="Require approval"
            description="Each run waits for a person, before any sandbox or model request."
            {...form.toggle("require_approval")}
          />
        </Fields>
      </Panel>
      <Panel title="Limits">
        <Fields>
          <NumberInput label="Tasks at once" placeholder="Default" {...form.number("max_parallel")} />
          <NumberInput
            label="Minutes for a turn"
            description="Not counting set-up and pauses."
            decimalScale={2}
            placeholder="Default"
            {...form.number("time_limit_seconds", 60)}
          />
          <NumberInput
            label="Minutes of silence"
            description="How long it may give no sign of life."
            decimalScale={2}
            placeholder="Default"
            {...form.number("stall_limit_seconds", 60)}
          />
        </Fields>
      </Panel>
    </>
  );
}
