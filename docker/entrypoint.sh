#!/usr/bin/env bash
set -e
# shellcheck source=/dev/null
source /panter/install/setup.bash
exec "$@"
