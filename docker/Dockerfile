# Build from the repository's root: docker build -f docker/Dockerfile -t cairn .
ARG GO_IMAGE=golang:1.26-bookworm
# Any Debian or Ubuntu image.
ARG BASE_IMAGE=debian:bookworm-slim

FROM ${GO_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=devel
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=${VERSION}" -o /out/cairn ./cmd/cairn

# Git's package pulls in Perl and curl. Cairn uses only git's built-in commands, which need neither.
FROM ${BASE_IMAGE} AS git
RUN apt-get update \
 && apt-get install -y --no-install-recommends git ca-certificates \
 && mkdir /out \
 && cp -a --parents /usr/bin/git /usr/bin/git-upload-pack /usr/bin/git-receive-pack \
      /usr/share/git-core/templates /usr/share/doc/git/copyright /etc/ssl/certs/ca-certificates.crt /out

FROM ${BASE_IMAGE}
# Every node, and anyone who runs git in the directory, must have the same ids.
ARG UID=10001
ARG GID=10001
COPY --from=git /out/ /
RUN groupadd --non-unique --gid "${GID}" cairn \
 && useradd --no-log-init --uid "${UID}" --gid "${GID}" --home-dir /var/cache/cairn cairn \
 && install -d -o cairn -g cairn /var/lib/cairn /var/cache/cairn \
 && git --version
COPY --from=build /out/cairn /usr/local/bin/cairn
COPY docker/ready /usr/local/bin/cairn-ready
USER ${UID}:${GID}
ENV CAIRN_GIT_DIR=/var/lib/cairn CAIRN_CACHE_DIR=/var/cache/cairn CAIRN_LISTEN=0.0.0.0:8080
VOLUME ["/var/lib/cairn", "/var/cache/cairn"]
EXPOSE 8080
HEALTHCHECK --interval=5s --timeout=10s CMD ["cairn-ready"]
ENTRYPOINT ["cairn"]
CMD ["serve"]
