import { ActionIcon, Group, Menu, Select, Text, Tooltip, UnstyledButton, useMantineColorScheme } from "@mantine/core";
import { spotlight } from "@mantine/spotlight";
import { Check, ExternalLink, Keyboard, LogOut, Monitor, Moon, Search, SquarePen, Sun } from "lucide-react";
import { NavLink } from "react-router";
import { api } from "@/api/client";
import { useProjects, useService } from "@/api/directory";
import { SIGN_IN } from "@/api/queries";
import { AskItem } from "@/ask/Ask";
import { Bell } from "@/notifications/Bell";
import { SCREENS } from "@/screens";
import { useMayCreate } from "@/tasks/allowed";
import { openNewTask } from "@/tasks/NewTask";
import { useLinkTo, useParameter } from "@/ui/address";
import { Face } from "@/ui/Face";
import { spoken } from "@/ui/format";
import { MOD } from "@/ui/keys";
import logo from "./logo.svg";
import { RunningWork } from "./RunningWork";
import classes from "./Shell.module.css";
import { openShortcuts } from "./Shortcuts";

export function Brand() {
  return (
    <Group gap={8}>
      <img src={logo} alt="" width={20} height={20} />
      <Text fw={600} size="md">
        Stoker
      </Text>
    </Group>
  );
}

export function Sidebar({ phone }: { phone?: boolean }) {
  const [linkTo, mayCreate] = [useLinkTo(), useMayCreate()];
  return (
    <aside className={classes.sidebar}>
      <Group gap={2} pl={6}>
        <Brand />
        <Tooltip label={`Search and commands (${MOD}+K)`}>
          <ActionIcon ml="auto" aria-label="Search and commands" onClick={spotlight.open}>
            <Search />
          </ActionIcon>
        </Tooltip>
        {!phone && <Bell />}
        {mayCreate && (
          <Tooltip label="New task (C)">
            <ActionIcon aria-label="Write a task" onClick={openNewTask}>
              <SquarePen />
            </ActionIcon>
          </Tooltip>
        )}
      </Group>
      <ProjectChoice />
      <nav aria-label="Screens">
        {SCREENS.map(({ path, label, icon: Icon, Count }) => (
          <NavLink key={path} to={linkTo(path)} className={classes.item}>
            <Icon />
            {label}
            {Count && (
              <Text span size="xs" c="dimmed" ml="auto">
                <Count />
              </Text>
            )}
          </NavLink>
        ))}
        {!phone && <AskItem />}
      </nav>
      <RunningWork />
      <UserMenu />
    </aside>
  );
}

function ProjectChoice() {
  const [chosen, choose] = useParameter("project");
  const projects = useProjects().data?.filter(({ id, archived }) => !archived || id === chosen) ?? [];
  return (
    <Select
      size="xs"
      aria-label="Show project"
      styles={{ input: { fontSize: "var(--mantine-font-size-sm)" } }}
      allowDeselect={false}
      searchable={projects.length > 10}
      data={[{ value: "", label: "All projects" }, ...projects.map(({ id, name }) => ({ value: id, label: name }))]}
      value={chosen ?? ""}
      onChange={(id) => choose(id)}
    />
  );
}

const THEMES = [
  ["auto", Monitor],
  ["light", Sun],
  ["dark", Moon],
] as const;

function UserMenu() {
  const { data: service } = useService();
  const { colorScheme, setColorScheme } = useMantineColorScheme();
  const signOut = api.useMutation("delete", "/sessions/current", {
    onSuccess() {
      sessionStorage.clear();
      location.assign(SIGN_IN);
    },
  });
  if (!service) return null;
  return (
    <Menu position="top-start" width={220}>
      <Menu.Target>
        <UnstyledButton className={classes.item} aria-label={`Menu of ${service.user}`}>
          <Face name={service.user} />
          <Text span truncate inherit>
            {service.user}
          </Text>
        </UnstyledButton>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>Theme</Menu.Label>
        {THEMES.map(([scheme, Icon]) => (
          <Menu.Item
            key={scheme}
            leftSection={<Icon />}
            rightSection={scheme === colorScheme && <Check />}
            onClick={() => setColorScheme(scheme)}
          >
            {scheme === "auto" ? "System" : spoken(scheme)}
          </Menu.Item>
        ))}
        <Menu.Divider />
        <Menu.Item leftSection={<Keyboard />} onClick={openShortcuts}>
          Keyboard shortcuts
        </Menu.Item>
        {service.temporal_ui && (
          <Menu.Item component="a" href={service.temporal_ui} target="_blank" leftSection={<ExternalLink />}>
            Temporal UI
          </Menu.Item>
        )}
        <Menu.Item leftSection={<LogOut />} onClick={() => signOut.mutate({})}>
          Sign out
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
