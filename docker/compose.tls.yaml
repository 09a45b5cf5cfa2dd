# Serves HTTPS to other hosts: docker compose -f compose.yaml -f compose.tls.yaml up -d
x-node: &node
  environment:
    CAIRN_PUBLIC_URL: ${CAIRN_PUBLIC_URL:?give the https address that users reach}
    CAIRN_INSECURE_HTTP: "false"

services:
  a: *node
  b: *node
  c: *node
  balancer:
    environment:
      BALANCER_CERT: /run/secrets/certificate
    secrets: [certificate]
    ports: !override ["443:8080"]

secrets:
  certificate:
    file: ${CAIRN_PEM:?name a PEM file with the certificate chain and its key}
