# Keeps the git directory on NFS: docker compose -f compose.yaml -f compose.nfs.yaml up -d
x-node: &node
  volumes:
    # Without nocopy, Docker sets the owner of an empty export, which root_squash forbids.
    - { type: volume, source: nfs, target: /var/lib/cairn, volume: { nocopy: true } }

services:
  a: *node
  b: *node
  c: *node

volumes:
  nfs:
    driver_opts:
      type: nfs
      o: addr=${NFS_SERVER:?name the NFS server},vers=${NFS_VERSION:-4.1},hard
      device: ":${NFS_EXPORT:?name the exported path}"
