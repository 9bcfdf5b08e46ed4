# shellcheck shell=sh
# Gives this terminal the same network settings as the launch, so that each can see the other.
# Python starts in / because it would import the user's own files from the current folder.
eval "$(env -C / python3 -m panter_common.network "$PWD")"
