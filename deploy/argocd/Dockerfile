# Build from the root of the checkout, with --pull to get the latest patch of Go.
FROM golang:1.26 AS build
ENV CGO_ENABLED=0 GOBIN=/out
# Argo CD renders with Helm 4. Charts read its version from .Capabilities.
ARG HELM_VERSION=v4.3.2
RUN go install -trimpath -ldflags "-s -w -X helm.sh/helm/v4/internal/version.version=$HELM_VERSION" "helm.sh/helm/v4/cmd/helm@$HELM_VERSION"
WORKDIR /src
COPY . .
RUN go install -trimpath -ldflags "-s -w -X main.version=$(sh scripts/version)" ./cmd/helm-stamp

FROM alpine:3.22
COPY --from=build /out/ /usr/local/bin/
COPY deploy/argocd/config-management-plugin.yaml /home/argocd/cmp-server/config/plugin.yaml
ENV HOME=/tmp
USER 999
# Argo CD mounts this program into the sidecar.
ENTRYPOINT ["/var/run/argocd/argocd-cmp-server"]
