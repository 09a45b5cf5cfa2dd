# Three nodes on one volume, NATS and a balancer, at http://localhost:8080. See README.md.
name: cairn

x-node-environment: &node-environment
  CAIRN_ADMIN_TOKEN: ${CAIRN_ADMIN_TOKEN:-}
  CAIRN_CLUSTER_ID: ${CAIRN_CLUSTER_ID:-}
  CAIRN_PUBLIC_URL: ${CAIRN_PUBLIC_URL:-http://localhost:8080}
  CAIRN_NATS_URL: nats://nats:4222
  CAIRN_TRUSTED_PROXY: ${CAIRN_SUBNET:-172.29.84.0/24}
  # The balancer's port is open only to this host. compose.tls.yaml changes both.
  CAIRN_INSECURE_HTTP: "true"
  CAIRN_DRAIN_DELAY: 3s
  CAIRN_LOG_FORMAT: json

x-node: &node
  image: ${CAIRN_IMAGE:-cairn}
  depends_on: [nats]
  networks: [inside]
  restart: unless-stopped
  # The drain delay, and 20 s for the requests in progress.
  stop_grace_period: 35s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  a:
    <<: *node
    environment: { <<: *node-environment, CAIRN_NODE: a }
    volumes: ["git:/var/lib/cairn", "cache-a:/var/cache/cairn"]
  b:
    <<: *node
    environment: { <<: *node-environment, CAIRN_NODE: b }
    volumes: ["git:/var/lib/cairn", "cache-b:/var/cache/cairn"]
  c:
    <<: *node
    environment: { <<: *node-environment, CAIRN_NODE: c }
    volumes: ["git:/var/lib/cairn", "cache-c:/var/cache/cairn"]

  nats:
    image: ${NATS_IMAGE:-nats:2}
    networks: [inside]
    restart: unless-stopped

  balancer:
    image: ${HAPROXY_IMAGE:-haproxy:lts}
    environment:
      BALANCER_LISTEN: 0.0.0.0:8080
      NODE_A: a:8080
      NODE_B: b:8080
      NODE_C: c:8080
    volumes: ["./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro"]
    ports: ["127.0.0.1:8080:8080"]
    networks: [inside, outside]
    restart: unless-stopped

networks:
  outside:
  inside:
    internal: true
    ipam:
      config:
        - subnet: ${CAIRN_SUBNET:-172.29.84.0/24}

volumes:
  git:
  cache-a:
  cache-b:
  cache-c:
