# shellcheck shell=sh
# Gives this terminal the same network settings as the launch, so that each can see the other.
# Python starts in / because it would import the user's own files from the current folder.
eval "$(env -C / python3 -m panter_common.networking.environment "$PWD")"

# Gazebo's command would relay another machine's messages to the simulation, so its sockets
# are tied to loopback too. It is ign in Fortress and gz in Harmonic.
_panter_on_loopback() {
  if [ "${PANTER_NETWORK-}" = 1 ]; then
    env "$@"
  else
    env LD_PRELOAD="libpanter_loopback.so${LD_PRELOAD:+:$LD_PRELOAD}" "$@"
  fi
}
# A user's alias of the same name is left alone.
alias ign >/dev/null 2>&1 || eval 'ign() { _panter_on_loopback ign "$@"; }'
alias gz >/dev/null 2>&1 || eval 'gz() { _panter_on_loopback gz "$@"; }'
