# The legacy format, because it is the only one that both Helm 3 and Helm 4 load.
name: stamp
version: 0.1.0
usage: put labels and annotations on everything that a chart renders
description: Puts labels and annotations on everything that a chart renders. See "helm stamp --help".

platformCommand:
  - command: $HELM_PLUGIN_DIR/bin/helm-stamp
  - os: windows
    command: $HELM_PLUGIN_DIR/bin/helm-stamp.exe

platformHooks:
  install:
    - command: sh
      args: [$HELM_PLUGIN_DIR/scripts/install-plugin, install]
    - os: windows
      command: powershell
      args: [-NoProfile, -ExecutionPolicy, Bypass, -File, $HELM_PLUGIN_DIR/scripts/install-plugin.ps1, install]
  update:
    - command: sh
      args: [$HELM_PLUGIN_DIR/scripts/install-plugin, update]
    - os: windows
      command: powershell
      args: [-NoProfile, -ExecutionPolicy, Bypass, -File, $HELM_PLUGIN_DIR/scripts/install-plugin.ps1, update]
  # Removes what `helm stamp setup` registered. It is inline because Helm deletes
  # this folder first, and has no variables because Helm would paste in their values.
  delete:
    - command: sh
      args:
        - -ec
        - |
          cd "$(dirname "$(printenv HELM_PLUGIN_DIR)")"
          if [ -f stamp-renderer/.helm-stamp ]; then rm -r stamp-renderer; fi
          if [ -f stamp-diff/.helm-stamp ]; then rm -r stamp-diff; fi
    - os: windows
      command: powershell
      args:
        - -NoProfile
        - -Command
        - >-
          Set-Location -ErrorAction Stop -LiteralPath (Split-Path (Get-Item env:HELM_PLUGIN_DIR).Value);
          if (Test-Path stamp-renderer/.helm-stamp) { Remove-Item -Recurse -Force stamp-renderer };
          if (Test-Path stamp-diff/.helm-stamp) { Remove-Item -Recurse -Force stamp-diff }
