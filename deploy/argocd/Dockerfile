# Build from the root of the checkout.
FROM golang:1.26 AS build
ENV CGO_ENABLED=0 GOBIN=/out
RUN go install -trimpath helm.sh/helm/v3/cmd/helm@v3.22.1
WORKDIR /src
COPY . .
RUN go install -trimpath ./cmd/helm-stamp

FROM alpine:3.22
COPY --from=build /out/ /usr/local/bin/
COPY deploy/argocd/config-management-plugin.yaml /home/argocd/cmp-server/config/plugin.yaml
ENV HOME=/tmp
USER 999
# Argo CD mounts this program into the sidecar.
ENTRYPOINT ["/var/run/argocd/argocd-cmp-server"]
