import { Box, Button, Group, Text } from "@mantine/core";
import { CircleCheck, CircleX, TriangleAlert } from "lucide-react";
import { api, type Schemas } from "@/api/client";
import { useService } from "@/api/directory";
import { spoken } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { WithCode } from "@/ui/WithCode";
import { Fields, Row } from "./parts/Form";
import { Page, Panel } from "./parts/Page";

const VERDICTS = {
  ok: { Icon: CircleCheck, label: "Fine", color: "green" },
  warning: { Icon: TriangleAlert, label: "Warning", color: "yellow" },
  failed: { Icon: CircleX, label: "Failed", color: "red" },
};

export function Doctor() {
  // It may start a container, so it runs when the page opens and when asked, not at each change.
  const diagnosis = api.useQuery("get", "/doctor", {}, { meta: { refresh: "never" }, refetchOnMount: "always" });
  const { data: service } = useService();
  return (
    <Page
      title="Doctor"
      hint="Whether Stoker's machines have what tasks need."
      action={
        <Button variant="default" loading={diagnosis.isFetching} onClick={() => diagnosis.refetch()}>
          Check again
        </Button>
      }
    >
      <Fields>
        <Loaded query={diagnosis}>
          {({ checks }) =>
            checks.map((check) => <Finding key={`${check.worker} ${check.name} ${check.detail}`} check={check} />)
          }
        </Loaded>
      </Fields>
      {service && (
        <Panel title="This service">
          <Fields>
            <Row label="Version">{service.version}</Row>
            <Row label="Sandbox">{spoken(service.sandbox)}</Row>
            <Row label="Installation">{service.installation}</Row>
          </Fields>
        </Panel>
      )}
    </Page>
  );
}

function Finding({ check }: { check: Schemas["Diagnosis"]["checks"][number] }) {
  const { name, verdict, detail, fix, worker } = check;
  const { Icon, label, color } = VERDICTS[verdict];
  return (
    <Group align="flex-start" wrap="nowrap" gap="xs">
      <Icon role="img" aria-label={label} color={`var(--mantine-color-${color}-text)`} style={{ marginTop: 2 }} />
      <Text fw={500} w={80} flex="none">
        {spoken(name)}
      </Text>
      <Box miw={0}>
        <Text>
          <WithCode text={worker ? `${worker}: ${detail}` : detail} />
        </Text>
        {fix && (
          <Text size="xs" c="dimmed" mt={2}>
            <WithCode text={fix} />
          </Text>
        )}
      </Box>
    </Group>
  );
}
