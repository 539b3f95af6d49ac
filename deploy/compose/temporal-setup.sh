#!/bin/sh
# `schema` makes or upgrades Temporal's tables, and `namespace` makes Stoker's. Both are safe to repeat.
set -eu

sql_tool() { temporal-sql-tool --plugin postgres12 --ep postgres -p 5432 -u temporal "$@"; }

migrate() {
    sql_tool --db "$1" setup-schema -v 0.0
    sql_tool --db "$1" update-schema -d "/etc/temporal/schema/postgresql/v12/$2/versioned"
}

case $1 in
schema)
    migrate temporal temporal
    migrate temporal_visibility visibility
    ;;
namespace)
    until temporal operator namespace describe --namespace stoker >/dev/null 2>&1; do
        temporal operator namespace create --namespace stoker --retention 7d || sleep 2
    done
    # A new namespace takes some seconds to be known everywhere.
    for name in StokerProject StokerTask StokerAgent StokerState; do
        until temporal operator search-attribute create --namespace stoker --name $name --type Keyword; do sleep 2; done
    done
    ;;
esac
