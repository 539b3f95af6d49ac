import { ActionIcon, Indicator, Popover } from "@mantine/core";
import { useDocumentVisibility } from "@mantine/hooks";
import { Bell as BellIcon } from "lucide-react";
import { useEffect, useState } from "react";
import { useMatch } from "react-router";
import { api, ofTask } from "@/api/client";
import { useParameter } from "@/ui/address";
import { later } from "@/ui/later";

const News = later(async () => (await import("./News")).News);

export function Bell() {
  const [opened, setOpened] = useState(false);
  const { count = 0, tasks = [] } = api.useQuery("get", "/notifications/unread").data ?? {};
  useReadOnSight(tasks);
  const shown = count > 99 ? "99+" : `${count}`;
  return (
    <Popover opened={opened} onChange={setOpened} position="bottom-start" shadow="lg" trapFocus returnFocus>
      <Indicator
        label={<span aria-hidden>{shown}</span>}
        size={15}
        offset={5}
        disabled={!count}
        zIndex={1}
        styles={BADGE}
      >
        <Popover.Target>
          <ActionIcon
            display="flex"
            aria-label={count ? `Notifications, ${shown} unread` : "Notifications"}
            onClick={() => setOpened(!opened)}
          >
            <BellIcon />
          </ActionIcon>
        </Popover.Target>
      </Indicator>
      <Popover.Dropdown p={0} w="min(24rem, 100vw - 1rem)">
        <News onLeave={() => setOpened(false)} />
      </Popover.Dropdown>
    </Popover>
  );
}

const BADGE = { indicator: { padding: "0 4px", fontSize: 10, fontWeight: 600, pointerEvents: "none" } } as const;

/** News of the task that is on screen has been seen. */
function useReadOnSight(unreadTasks: string[]) {
  const [inDrawer, onPage] = [useParameter("task")[0], useMatch("/tasks/:key")?.params.key];
  const visible = useDocumentVisibility() === "visible";
  const seen = visible ? unreadTasks.find((key) => key === (inDrawer ?? onPage)) : undefined;
  const { mutate } = api.useMutation("post", "/tasks/{key}/read", { meta: { quiet: true } });
  useEffect(() => {
    if (seen) mutate(ofTask(seen));
  }, [seen, mutate]);
}
