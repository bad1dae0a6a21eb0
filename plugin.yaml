# Only the fields that every Helm knows. Before 3.18, one unknown field here,
# such as args or platformHooks, keeps Helm from loading any plugin at all.
name: stamp
version: 0.2.0
usage: edit everything that a chart renders, and preview a deploy
description: Adds labels, annotations and other edits to everything that a chart renders. See "helm stamp --help".

# Before 3.18, Helm passes over an entry that names no system.
platformCommand:
  - os: linux
    command: $HELM_PLUGIN_DIR/bin/helm-stamp
  - os: darwin
    command: $HELM_PLUGIN_DIR/bin/helm-stamp
  - os: windows
    command: $HELM_PLUGIN_DIR/bin/helm-stamp.exe
  - command: $HELM_PLUGIN_DIR/bin/helm-stamp

# Helm runs each hook with sh. They have no variables, because some versions of
# Helm would paste in their values, or nothing.
hooks:
  install: sh "$(printenv HELM_PLUGIN_DIR)/scripts/install-plugin" install
  update: sh "$(printenv HELM_PLUGIN_DIR)/scripts/install-plugin" update
  # Removes what `helm stamp setup` registered. It is inline because Helm deletes this folder first.
  delete: |
    set -e
    cd "$(dirname "$(printenv HELM_PLUGIN_DIR)")"
    if [ -f stamp-renderer/.helm-stamp ]; then rm -r stamp-renderer; fi
    if [ -f stamp-diff/.helm-stamp ]; then rm -r stamp-diff; fi
