import { Textarea, TextInput } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { Choice } from "../parts/Choice";
import { MASKED } from "../parts/Secrets";
import type { Binder } from "../parts/useForm";

export type Kind = Schemas["AccountKind"];

export const KINDS: Record<Kind, { label: string; secret: string; hint: string }> = {
  anthropic_api_key: { label: "Anthropic API key", secret: "API key", hint: "From Anthropic's console." },
  claude_subscription: { label: "Claude subscription", secret: "Token", hint: "What claude setup-token prints." },
  openai_api_key: { label: "OpenAI API key", secret: "API key", hint: "From OpenAI, or from a compatible server." },
  chatgpt_subscription: {
    label: "ChatGPT subscription",
    secret: "auth.json",
    hint: "The text of the file that codex login writes.",
  },
};

interface Props {
  form: Binder;
  kind: Kind;
  /** The kinds to choose among, for a new account. */
  among?: Kind[];
}

/** Rows of `Fields`. The form must list `secret` as secret. */
export function Credential({ form, kind, among }: Props) {
  return (
    <>
      {among && among.length > 1 && (
        <Choice
          label="Sign in with"
          data={among.map((value) => ({ value, label: KINDS[value].label }))}
          {...form.value<string | null>("kind")}
          value={kind}
        />
      )}
      <Textarea
        label={KINDS[kind].secret}
        description={`${KINDS[kind].hint} It is stored encrypted, and never shown again.`}
        placeholder={among ? undefined : "Paste a new one to renew it"}
        required={Boolean(among)}
        {...MASKED}
        {...form.text("secret")}
      />
      <TextInput
        label="Base URL"
        description="Only for a gateway or a compatible server."
        placeholder="The provider's own"
        spellCheck={false}
        {...form.text("base_url", null)}
      />
    </>
  );
}
