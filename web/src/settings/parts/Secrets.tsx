import { ActionIcon, Alert, Textarea, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { KeyRound, Trash2 } from "lucide-react";
import type { Schemas } from "@/api/client";
import { confirm } from "@/ui/confirm";
import { fullTime } from "@/ui/format";
import { Fields, Form } from "./Form";
import classes from "./parts.module.css";
import { CODE } from "./Rows";
import { Table } from "./Table";
import { useForm } from "./useForm";

/** For a Textarea. A password input would drop the line breaks of a pasted key file. */
export const MASKED = {
  classNames: { input: classes.masked },
  autoComplete: "off",
  autoCorrect: "off",
  autoCapitalize: "none",
  spellCheck: false,
  autosize: true,
  maxRows: 3,
};

type Secret = Schemas["SecretView"];

interface Props {
  /** Names the draft. */
  id: string;
  query: { data: Secret[] | undefined; error: unknown };
  put: (name: string, value: string) => Promise<{ data?: Secret }>;
  remove: (name: string) => Promise<unknown>;
}

export function Secrets({ id, query, put, remove }: Props) {
  const removal = useMutation({ mutationFn: remove });
  const form = useForm({
    id: `${id}:secret`,
    saved: { name: "", value: "" },
    secret: ["value"],
    send: ({ values }) => put(values.name, values.value),
  });
  const replacing = query.data?.some(({ name }) => name === form.values.name);
  const warning = form.request.data?.warning;
  const askToRemove = (name: string) =>
    confirm(`Remove ${name}?`, "Its value cannot be brought back.", "Remove", () => removal.mutate(name));
  return (
    <>
      <Table
        query={query}
        rowKey={({ name }) => name}
        name={{ title: "Secret", cell: ({ name }) => name }}
        columns={[{ title: "Stored", cell: ({ created_at }) => fullTime(created_at) }]}
        action={({ name }) => (
          <ActionIcon aria-label={`Remove ${name}`} display="flex" onClick={() => askToRemove(name)}>
            <Trash2 />
          </ActionIcon>
        )}
        empty={{ icon: KeyRound, title: "No secrets" }}
      />
      {warning && (
        <Alert color="yellow" p="xs">
          {warning}
        </Alert>
      )}
      <Form form={form} submit={replacing ? "Replace secret" : "Add secret"}>
        <Fields>
          <TextInput
            label="Name"
            description="Of the environment variable that holds it."
            placeholder="NPM_TOKEN"
            required
            {...CODE}
            {...form.text("name")}
          />
          <Textarea label="Value" description="Never shown again." required {...MASKED} {...form.text("value")} />
        </Fields>
      </Form>
    </>
  );
}
