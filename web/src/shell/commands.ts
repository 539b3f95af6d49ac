import { useMantineColorScheme } from "@mantine/core";
import {
  Folder,
  FolderInput,
  Keyboard,
  type LucideIcon,
  Pause,
  Play,
  Sparkles,
  SquarePen,
  SunMoon,
} from "lucide-react";
import { useNavigate } from "react-router";
import { api } from "@/api/client";
import { useAdministrator, useProjects } from "@/api/directory";
import { useOpenAsk } from "@/ask/open";
import { VIEWS } from "@/board/views";
import { openImport } from "@/packages/dialogs";
import { SCREENS } from "@/screens";
import { useMayCreate } from "@/tasks/allowed";
import { openNewTask } from "@/tasks/NewTask";
import { useLinkHere, useLinkTo } from "@/ui/address";
import { openShortcuts } from "./Shortcuts";

export interface Command {
  label: string;
  icon: LucideIcon;
  run: () => unknown;
  /** Pressed one after the other, outside any field or dialog. */
  keys?: string;
}

/** What the palette offers. */
export function useCommands(): Command[] {
  const [navigate, linkTo, linkHere] = [useNavigate(), useLinkTo(), useLinkHere()];
  const { toggleColorScheme } = useMantineColorScheme();
  const [administrator, mayCreate] = [useAdministrator(), useMayCreate()];
  const paused = api.useQuery("get", "/pause").data?.paused;
  const togglePause = api.useMutation("post", paused ? "/resume" : "/pause");
  const projects = useProjects().data?.filter((project) => !project.archived) ?? [];
  const openAsk = useOpenAsk();
  return [
    ...(mayCreate ? [{ label: "New task", icon: SquarePen, run: openNewTask, keys: "c" }] : []),
    ...(mayCreate ? [{ label: "Import a task…", icon: FolderInput, run: openImport }] : []),
    { label: "Ask", icon: Sparkles, run: openAsk, keys: "g a" },
    ...SCREENS.map(({ path, label, icon, key }) => ({
      label: `Go to ${label}`,
      icon,
      keys: `g ${key}`,
      run: () => navigate(linkTo(path)),
    })),
    ...VIEWS.slice(1).map(({ path, label, icon }) => ({
      label: `Go to ${label}`,
      icon,
      run: () => navigate(linkTo(path)),
    })),
    ...(administrator
      ? [{ label: paused ? "Resume all" : "Pause all", icon: paused ? Play : Pause, run: () => togglePause.mutate({}) }]
      : []),
    { label: "Switch between light and dark", icon: SunMoon, run: toggleColorScheme },
    { label: "Keyboard shortcuts", icon: Keyboard, run: openShortcuts, keys: "?" },
    ...projects.map(({ id, name }) => ({
      label: `Show project ${name}`,
      icon: Folder,
      run: () => navigate(linkHere({ project: id })),
    })),
  ];
}
