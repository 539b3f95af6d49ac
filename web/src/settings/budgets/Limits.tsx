import { NumberInput } from "@mantine/core";
import type { Binder } from "../parts/useForm";

/** Three rows of `Fields`. */
export function Limits({ form, under = "" }: { form: Binder; under?: string }) {
  const limit = { placeholder: "No limit", thousandSeparator: "," };
  return (
    <>
      <NumberInput label="Cost" prefix="$" {...limit} {...form.number(`${under}max_cost_usd`)} />
      <NumberInput
        label="Tokens"
        description="Input, output and cache together."
        {...limit}
        {...form.number(`${under}max_tokens`)}
      />
      <NumberInput
        label="Hours of work"
        description="Not counting set-up and pauses."
        decimalScale={4}
        {...limit}
        {...form.number(`${under}max_seconds`, 3600)}
      />
    </>
  );
}
