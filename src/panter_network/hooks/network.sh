# shellcheck shell=sh
# Gives this terminal the same network settings as the launch, so that each can see the other.
# Python starts in / because it would import the user's own files from the current folder.
eval "$(env -C / python3 -m panter_common.networking.environment "$PWD")"

# The ign command would relay another machine's messages to the simulation, so its sockets
# are tied to loopback too. A user's alias of the same name is left alone.
alias ign >/dev/null 2>&1 || eval 'ign() {
  if [ "${PANTER_NETWORK-}" = 1 ]; then
    env ign "$@"
  else
    env LD_PRELOAD="libpanter_loopback.so${LD_PRELOAD:+:$LD_PRELOAD}" ign "$@"
  fi
}'
