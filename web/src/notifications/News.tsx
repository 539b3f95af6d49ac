import { ActionIcon, Button, Group, Text, VisuallyHidden } from "@mantine/core";
import { BellOff, Settings2 } from "lucide-react";
import { Link } from "react-router";
import { api, client, type Schemas } from "@/api/client";
import { usePages } from "@/screens/usePages";
import { Ago } from "@/ui/Ago";
import { useLinkHere, useLinkTo } from "@/ui/address";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { More } from "@/ui/More";
import classes from "./notifications.module.css";
import { OCCASIONS } from "./occasions";

type Notification = Schemas["NotificationView"];

export function News({ onLeave }: { onLeave: () => void }) {
  const linkTo = useLinkTo();
  const { items, query } = usePages(["notifications"], (cursor, signal) =>
    client.GET("/notifications", { params: { query: { cursor, limit: 30 } }, signal }),
  );
  const unread = api.useQuery("get", "/notifications/unread").data?.count;
  const reading = api.useMutation("post", "/notifications/read");
  function open({ id, read }: Notification) {
    if (!read) reading.mutate({ body: { ids: [id] } });
    onLeave();
  }
  return (
    <>
      <Group className={classes.heading} gap={2}>
        <Text fw={600} flex={1}>
          Notifications
        </Text>
        {!!unread && items[0] && (
          <Button variant="subtle" color="gray" onClick={() => reading.mutate({ body: { up_to: items[0]?.id } })}>
            Mark all read
          </Button>
        )}
        <ActionIcon
          component={Link}
          to={linkTo("/settings/notifications")}
          aria-label="Notification settings"
          onClick={onLeave}
        >
          <Settings2 />
        </ActionIcon>
      </Group>
      <div className={classes.list}>
        <Loaded query={query}>
          {() =>
            items.length === 0 ? (
              <Empty icon={BellOff} title="Nothing yet" hint="Approvals, finished work and mentions show here." />
            ) : (
              items.map((each) => <Item key={each.id} notification={each} onOpen={() => open(each)} />)
            )
          }
        </Loaded>
        <More query={query} />
      </div>
    </>
  );
}

function Item({ notification, onOpen }: { notification: Notification; onOpen: () => void }) {
  const { task, occasion, headline, title, excerpt, read, at } = notification;
  const Icon = OCCASIONS[occasion].icon;
  return (
    <Link className={classes.item} data-unread={!read || undefined} to={useLinkHere()({ task })} onClick={onOpen}>
      <Icon />
      <div>
        {!read && <VisuallyHidden>Unread: </VisuallyHidden>}
        <Text fw={read ? 400 : 600}>{headline}</Text>
        <Text size="xs" c="dimmed" truncate>
          {title}
        </Text>
        {excerpt && (
          <Text className={classes.excerpt} size="xs" lineClamp={2}>
            {excerpt}
          </Text>
        )}
      </div>
      <Text className={classes.time} size="xs" c="dimmed" mt={1}>
        <Ago time={at} suffix="" />
      </Text>
    </Link>
  );
}
