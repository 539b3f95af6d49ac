import { Button, Group, Loader, Text } from "@mantine/core";
import { CirclePause } from "lucide-react";
import { api } from "@/api/client";
import { useAdministrator } from "@/api/directory";
import { Ago } from "@/ui/Ago";
import classes from "./Shell.module.css";

export function OutageBanner() {
  return (
    <Group className={classes.outage} gap="xs" wrap="nowrap" role="alert">
      <Loader size={14} color="currentColor" flex="none" />
      <Text>
        <b>Stoker is not answering.</b> What you type is kept, and this page will catch up by itself.
      </Text>
    </Group>
  );
}

export function PauseBanner() {
  const { data: pause } = api.useQuery("get", "/pause");
  const administrator = useAdministrator();
  const resume = api.useMutation("post", "/resume");
  return (
    pause?.since && (
      <Group
        px="md"
        py={6}
        gap="xs"
        wrap="nowrap"
        role="status"
        bg="var(--mantine-color-yellow-light)"
        c="var(--mantine-color-yellow-light-color)"
      >
        <CirclePause />
        <Text flex={1}>
          <b>Everything is paused.</b> {pause.by} paused it <Ago time={pause.since} />.
        </Text>
        {administrator && (
          <Button variant="default" flex="none" loading={resume.isPending} onClick={() => resume.mutate({})}>
            Resume all
          </Button>
        )}
      </Group>
    )
  );
}
