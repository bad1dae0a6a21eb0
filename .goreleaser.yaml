# Run this through scripts/package, which supplies VERSION and the archives' plugin.yaml.
version: 2
project_name: helm-stamp

snapshot:
  version_template: "{{ .Env.VERSION }}"

builds:
  - main: ./cmd/helm-stamp
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

# Helm names a plugin's folder after what precedes the version in the file's name.
archives:
  # No folders inside: Helm 3 fails on one that the archive doesn't list, and on
  # a listed one that is still in its cache from an earlier install.
  - id: flat
    name_template: "helm-stamp-{{ .Version }}-{{ .Os }}-{{ .Arch }}"
    formats: [tgz]
    files: &files
      - LICENSE
      - README.md
      - plugin.complete
      - {src: ".tools/package/{{ .Os }}/plugin.yaml", strip_parent: true}
      - {src: scripts/install-plugin, strip_parent: true}
  # The layout of `helm plugin package`, the only one that Helm 4 takes from a local file.
  - id: nested
    name_template: "stamp-{{ .Version }}-{{ .Os }}-{{ .Arch }}"
    formats: [tgz]
    wrap_in_directory: stamp
    files: *files

checksum:
  name_template: checksums.txt
