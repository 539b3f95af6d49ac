import { Badge, Text } from "@mantine/core";
import type { Schemas } from "@/api/client";

type Delivery = Schemas["DeliveryView"];

const LOOKS = {
  pending: ["Sending", "gray"],
  retrying: ["Retrying", "yellow"],
  delivered: ["Delivered", "green"],
  failed: ["Failed", "red"],
  dropped: ["Not sent", "gray"],
} as const;

export const errorOf = (delivery: Delivery | null) => delivery?.attempts.at(-1)?.error;

export function Outcome({ delivery }: { delivery: Delivery }) {
  const [label, color] = LOOKS[delivery.state === "pending" && errorOf(delivery) ? "retrying" : delivery.state];
  return <Badge color={color}>{label}</Badge>;
}

type Receiver = Schemas["ChannelView"] | Schemas["WebhookView"];

/** Of a webhook or a channel. */
export function Standing({ of: { enabled, disabled_reason, latest_delivery } }: { of: Receiver }) {
  const why = enabled ? errorOf(latest_delivery) : disabled_reason;
  return (
    <>
      {!enabled && <Badge color={why ? "red" : "gray"}>Off</Badge>}
      {enabled && (latest_delivery ? <Outcome delivery={latest_delivery} /> : <Text c="dimmed">Nothing sent yet</Text>)}
      <Text size="xs" c="dimmed" maw="20rem">
        {why}
      </Text>
    </>
  );
}
