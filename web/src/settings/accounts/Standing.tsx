import { Badge, Stack, Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { nearTime, spoken } from "@/ui/format";
import { Meter } from "../parts/Meter";

export type Account = Schemas["AccountView"];

const day = (time: string) => new Date(time).toLocaleDateString(undefined, { dateStyle: "medium" });
const isAhead = (time: string | null | undefined): time is string => Date.parse(time ?? "") > Date.now();

export function Standing({ account: { refusal, limited_until, expires_at } }: { account: Account }) {
  const limited = isAhead(limited_until);
  return (
    <Stack gap={2} align="flex-start">
      {refusal ? (
        <Badge color="red">Refused</Badge>
      ) : limited ? (
        <Badge color="yellow">At its limit</Badge>
      ) : (
        <Badge variant="default">No trouble</Badge>
      )}
      <Text size="xs" c="dimmed">
        {limited && `Until ${nearTime(limited_until)}`}
      </Text>
      <Text size="xs" c="dimmed">
        {expires_at && `${Date.parse(expires_at) > Date.now() ? "Expires" : "Expired"} ${day(expires_at)}`}
      </Text>
    </Stack>
  );
}

export function Windows({ account: { windows }, brief }: { account: Account; brief?: boolean }) {
  return (
    <Stack gap={2}>
      {windows.length === 0 && <Text c="dimmed">Not reported</Text>}
      {windows.map(({ name, used, resets_at }) => {
        const reset = isAhead(resets_at) && !brief ? `, resets ${nearTime(resets_at)}` : "";
        const over = resets_at && !isAhead(resets_at);
        return typeof used === "number" && !over ? (
          <Meter key={name} used={used} label={`${spoken(name)}: ${Math.round(used * 100)}%${reset}`} />
        ) : (
          <Text key={name} size="xs" c="dimmed">
            {spoken(name) + (over ? ": reset since it was last used" : reset)}
          </Text>
        );
      })}
    </Stack>
  );
}
