import { Checkbox, Table as Grid, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { api, client } from "@/api/client";
import { refresh } from "@/api/queries";
import { Page, Panel } from "@/settings/parts/Page";
import classes from "@/settings/parts/parts.module.css";
import { Loaded } from "@/ui/Loaded";
import { Channels, ofChannel, useChannels } from "./Channels";
import { OCCASIONS, type Occasion } from "./occasions";

interface Place {
  id: string;
  name: string;
  occasions: Occasion[];
  off?: boolean;
  send: (occasions: Occasion[]) => Promise<unknown>;
}

export function NotificationSettings() {
  const channels = (useChannels().data ?? []).map(
    ({ id, name, occasions, enabled }): Place => ({
      id,
      name,
      occasions,
      off: !enabled,
      send: (occasions) => client.PATCH("/me/channels/{channel_id}", { ...ofChannel(id), body: { occasions } }),
    }),
  );
  const send: Place["send"] = (in_app) => client.PUT("/me/notifications", { body: { in_app } });
  return (
    <Page title="Notifications" hint="What Stoker tells you, and where. You hear only of tasks that you can see.">
      <Loaded query={api.useQuery("get", "/me/notifications")}>
        {({ in_app, email_refusal }) => (
          <>
            <Panel title="Occasions">
              <Wishes places={[{ id: "app", name: "In the app", occasions: in_app, send }, ...channels]} />
            </Panel>
            <Channels emailRefusal={email_refusal} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Wishes({ places }: { places: Place[] }) {
  // In turn, and shown until it has been read back, so that quick clicks build on each other.
  const change = useMutation({
    scope: { id: "notification wishes" },
    async mutationFn({ place, wanted }: { place: Place; wanted: Record<string, Occasion[]> }) {
      await place.send(wanted[place.id] ?? []);
      await refresh("change");
    },
  });
  const unsaved = change.isPending ? change.variables.wanted : {};
  const wantedAt = (place: Place) => unsaved[place.id] ?? place.occasions;
  function toggle(place: Place, occasion: Occasion, on: boolean) {
    const others = wantedAt(place).filter((each) => each !== occasion);
    change.mutate({ place, wanted: { ...unsaved, [place.id]: on ? [...others, occasion] : others } });
  }
  return (
    <div className={classes.card} style={{ overflowX: "auto" }}>
      <Grid className={classes.table} horizontalSpacing="md" verticalSpacing={8}>
        <Grid.Thead>
          <Grid.Tr>
            <Grid.Th>Occasion</Grid.Th>
            {places.map(({ id, name }) => (
              <Grid.Th key={id} w="6.5rem" px={4} ta="center">
                {name}
              </Grid.Th>
            ))}
          </Grid.Tr>
        </Grid.Thead>
        <Grid.Tbody>
          {(Object.keys(OCCASIONS) as Occasion[]).map((occasion) => (
            <Grid.Tr key={occasion}>
              <Grid.Td miw="6.5rem">
                <Text fw={500}>{OCCASIONS[occasion].label}</Text>
                <Text size="xs" c="dimmed" visibleFrom="sm">
                  {OCCASIONS[occasion].hint}
                </Text>
              </Grid.Td>
              {places.map((place) => (
                <Grid.Td key={place.id} px={4}>
                  <Checkbox
                    size="xs"
                    w="fit-content"
                    mx="auto"
                    aria-label={`${OCCASIONS[occasion].label}: ${place.name}`}
                    disabled={place.off}
                    checked={wantedAt(place).includes(occasion)}
                    onChange={({ target }) => toggle(place, occasion, target.checked)}
                  />
                </Grid.Td>
              ))}
            </Grid.Tr>
          ))}
        </Grid.Tbody>
      </Grid>
    </div>
  );
}
