import { ActionIcon, Burger, Drawer, Group } from "@mantine/core";
import { useMediaQuery } from "@mantine/hooks";
import { ModalsProvider } from "@mantine/modals";
import { spotlight } from "@mantine/spotlight";
import { Search } from "lucide-react";
import { useState } from "react";
import { Outlet, useLocation } from "react-router";
import { usePulse } from "@/api/usePulse";
import { Ask, AskButton } from "@/ask/Ask";
import { Bell } from "@/notifications/Bell";
import { PHONE } from "@/ui/phone";
import { OutageBanner, PauseBanner } from "./Banners";
import { Palette } from "./Palette";
import classes from "./Shell.module.css";
import { Brand, Sidebar } from "./Sidebar";
import { TaskDrawer } from "./TaskDrawer";

export function Shell() {
  const connected = usePulse();
  const phone = useMediaQuery(PHONE, false, { getInitialValueInEffect: false });
  return (
    <ModalsProvider>
      <div className={classes.shell}>
        {!connected && <OutageBanner />}
        {phone ? <PhoneBar /> : <Sidebar />}
        <main className={classes.main}>
          <PauseBanner />
          <Outlet />
        </main>
        <Ask />
      </div>
      <TaskDrawer />
      <Palette />
    </ModalsProvider>
  );
}

function PhoneBar() {
  // Open only at the address where it was opened, so that following a link closes it.
  const here = useLocation().key;
  const [openAt, setOpenAt] = useState<string>();
  return (
    <Group component="header" className={classes.phoneBar} gap="xs">
      <Burger size="sm" aria-label="Menu" onClick={() => setOpenAt(here)} />
      <Brand />
      <ActionIcon ml="auto" aria-label="Search" onClick={spotlight.open}>
        <Search />
      </ActionIcon>
      <AskButton />
      <Bell />
      <Drawer.Root
        opened={openAt === here}
        onClose={() => setOpenAt(undefined)}
        position="left"
        size={264}
        zIndex={150}
      >
        <Drawer.Overlay backgroundOpacity={0.3} />
        <Drawer.Content aria-label="Menu">
          <Sidebar phone />
        </Drawer.Content>
      </Drawer.Root>
    </Group>
  );
}
