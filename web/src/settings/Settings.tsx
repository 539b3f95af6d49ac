import { NativeSelect, Text } from "@mantine/core";
import { Lock } from "lucide-react";
import { useLayoutEffect, useRef } from "react";
import { Navigate, NavLink, Route, Routes, useLocation, useNavigate, useParams } from "react-router";
import { useMe } from "@/api/directory";
import { NotFound } from "@/shell/Failures";
import shell from "@/shell/Shell.module.css";
import { useLinkTo } from "@/ui/address";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { Screen } from "@/ui/Screen";
import classes from "./Settings.module.css";
import { SECTIONS, type Section } from "./sections";

const GROUPS: Section["group"][] = ["Workspace", "Personal", "Administration"];

export function Settings() {
  const me = useMe();
  const [navigate, linkTo, here] = [useNavigate(), useLinkTo(), useParams()["*"]?.split("/")[0]];
  const [content, { pathname }] = [useRef<HTMLDivElement>(null), useLocation()];
  // biome-ignore lint/correctness/useExhaustiveDependencies: each page begins at its top
  useLayoutEffect(() => {
    content.current?.scrollTo(0, 0);
  }, [pathname]);
  const open = SECTIONS.filter(({ group }) => group !== "Administration" || me.data?.administrator);
  const groups = GROUPS.map((group) => ({ group, sections: open.filter((each) => each.group === group) })).filter(
    ({ sections }) => sections.length,
  );
  const choice = (
    <NativeSelect
      hiddenFrom="sm"
      ml="auto"
      size="xs"
      aria-label="Section"
      value={here}
      data={groups.map(({ group, sections }) => ({
        group,
        items: sections.map(({ path, label }) => ({ value: path, label })),
      }))}
      onChange={(event) => navigate(linkTo(`/settings/${event.target.value}`))}
    />
  );
  return (
    <Screen title="Settings" layout="full" tools={choice}>
      <Loaded query={me}>
        {() => (
          <div className={classes.settings}>
            <nav aria-label="Settings" className={classes.sections}>
              {groups.map(({ group, sections }) => (
                <div key={group}>
                  <Text size="xs" fw={500} c="dimmed" px={8} py={4}>
                    {group}
                  </Text>
                  {sections.map(({ path, label, icon: Icon }) => (
                    <NavLink key={path} to={linkTo(`/settings/${path}`)} className={shell.item}>
                      <Icon />
                      {label}
                    </NavLink>
                  ))}
                </div>
              ))}
            </nav>
            {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
            <div ref={content} className={classes.content} tabIndex={0}>
              <Routes>
                <Route index element={<Navigate to={linkTo("/settings/projects")} replace />} />
                {SECTIONS.map((each) => (
                  <Route
                    key={each.path}
                    path={`${each.path}/*`}
                    Component={open.includes(each) ? each.Component : Shut}
                  />
                ))}
                <Route path="*" Component={NotFound} />
              </Routes>
            </div>
          </div>
        )}
      </Loaded>
    </Screen>
  );
}

function Shut() {
  return <Empty icon={Lock} title="For administrators" hint="Ask one of them if something here needs to change." />;
}
