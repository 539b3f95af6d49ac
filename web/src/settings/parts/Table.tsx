import { ActionIcon, Anchor, Table as Grid, Menu, Text, VisuallyHidden } from "@mantine/core";
import { Ellipsis } from "lucide-react";
import type { ComponentProps, MouseEvent, ReactNode } from "react";
import { Link, useNavigate } from "react-router";
import { useLinkTo } from "@/ui/address";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import classes from "./parts.module.css";

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  /** Left out on a phone. */
  wide?: boolean;
}

interface Props<Row> {
  query: { data: Row[] | undefined; error: unknown };
  /** The first column, which names the row. */
  name: { title: string; cell: (row: Row) => string; below?: (row: Row) => ReactNode };
  columns: Column<Row>[];
  rowKey: (row: Row) => string | number;
  empty: ComponentProps<typeof Empty>;
  /** The path that a click on the row leads to. */
  link?: (row: Row) => string;
  /** The `Menu.Item`s of the row's menu. */
  menu?: (row: Row) => ReactNode;
  /** One icon button, in place of a menu. */
  action?: (row: Row) => ReactNode;
}

export function Table<Row>({ query, name, columns, rowKey, empty, link, menu, action }: Props<Row>) {
  const [navigate, linkTo] = [useNavigate(), useLinkTo()];
  const follow = (row: Row) => (event: MouseEvent) => {
    const onControl = (event.target as Element).closest("a, button, input, label, [data-portal]");
    if (link && !onControl) navigate(linkTo(link(row)));
  };
  const line = (row: Row) => (
    <Grid.Tr key={rowKey(row)} data-linked={link && ""} onClick={follow(row)}>
      <Grid.Td>
        {link ? (
          <Anchor component={Link} to={linkTo(link(row))} inherit fw={500} c="inherit" underline="never">
            {name.cell(row)}
          </Anchor>
        ) : (
          <Text fw={500}>{name.cell(row)}</Text>
        )}
        <Text component="div" size="xs" c="dimmed">
          {name.below?.(row)}
        </Text>
      </Grid.Td>
      {columns.map(({ title, cell, wide }) => (
        <Grid.Td key={title} visibleFrom={wide ? "sm" : undefined}>
          {cell(row)}
        </Grid.Td>
      ))}
      {(menu || action) && (
        <Grid.Td w={44} pl={0} py={0}>
          {menu ? <RowMenu name={name.cell(row)}>{menu(row)}</RowMenu> : action?.(row)}
        </Grid.Td>
      )}
    </Grid.Tr>
  );
  return (
    <div className={classes.card} style={{ overflowX: "auto" }}>
      <Loaded query={query}>
        {(rows) =>
          rows.length === 0 ? (
            <Empty {...empty} />
          ) : (
            <Grid className={classes.table} horizontalSpacing="md" verticalSpacing={8}>
              <Grid.Thead>
                <Grid.Tr>
                  <Grid.Th>{name.title}</Grid.Th>
                  {columns.map(({ title, wide }) => (
                    <Grid.Th key={title} visibleFrom={wide ? "sm" : undefined}>
                      {title}
                    </Grid.Th>
                  ))}
                  {(menu || action) && (
                    <Grid.Th pos="relative">
                      <VisuallyHidden>Actions</VisuallyHidden>
                    </Grid.Th>
                  )}
                </Grid.Tr>
              </Grid.Thead>
              <Grid.Tbody>{rows.map(line)}</Grid.Tbody>
            </Grid>
          )
        }
      </Loaded>
    </div>
  );
}

export function RowMenu({ name, children }: { name: string; children: ReactNode }) {
  return (
    children && (
      <Menu>
        <Menu.Target>
          <ActionIcon aria-label={`Actions for ${name}`} display="flex">
            <Ellipsis />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>{children}</Menu.Dropdown>
      </Menu>
    )
  );
}
