version: "2"

run:
  allow-serial-runners: true

linters:
  default: standard
  enable: [depguard, errorlint, gocritic, revive]
  settings:
    errcheck:
      exclude-functions:
        - (io.ReadCloser).Close
    depguard:
      rules:
        # A folder imports only those before it: repo, cluster, watch, index, tenant, web, cmd.
        before-cluster:
          files: ["${base-path}/repo/**"]
          deny:
            - { pkg: github.com/cairnrepo/cairn/cluster, desc: &order "a folder imports only those before it" }
        before-watch:
          files: ["${base-path}/{repo,cluster}/**"]
          deny:
            - { pkg: github.com/cairnrepo/cairn/watch, desc: *order }
        before-index:
          files: ["${base-path}/{repo,cluster,watch}/**"]
          deny:
            - { pkg: github.com/cairnrepo/cairn/index, desc: *order }
        before-tenant:
          files: ["${base-path}/{repo,cluster,watch,index}/**"]
          deny:
            - { pkg: github.com/cairnrepo/cairn/tenant, desc: *order }
        before-web:
          files: ["${base-path}/{repo,cluster,watch,index,tenant}/**"]
          deny:
            - { pkg: github.com/cairnrepo/cairn/web, desc: *order }
        before-cmd:
          files: ["$all", "!${base-path}/cmd/**"]
          deny:
            - { pkg: github.com/cairnrepo/cairn/cmd, desc: *order }

        # Each of these libraries has one folder. Tests may use any.
        go-git:
          files: ["!$test", "!${base-path}/repo/**"]
          deny:
            - { pkg: github.com/go-git/, desc: only repo knows git's formats }
        flock:
          files: ["!$test", "!${base-path}/{repo,index}/**"]
          deny:
            - { pkg: github.com/gofrs/flock, desc: "only repo locks shared files, and index its own folder" }
        nats:
          files: ["!$test", "!${base-path}/{cluster,cmd/internal/testnats}/**"]
          deny:
            - { pkg: github.com/nats-io/, desc: only cluster speaks NATS }
        fsnotify:
          files: ["!$test", "!${base-path}/watch/**"]
          deny:
            - { pkg: github.com/fsnotify/, desc: only watch watches files }
        bleve:
          files: ["!$test", "!${base-path}/index/**"]
          deny:
            - { pkg: github.com/blevesearch/, desc: only index knows the search engine }
        echo:
          files: ["!$test", "!${base-path}/web/**"]
          deny:
            - { pkg: github.com/labstack/, desc: only web serves HTTP }
  exclusions:
    rules:
      # What is closed on the way out was read, or has been flushed. A writer's Close is checked where it counts.
      - linters: [errcheck]
        source: '^\s*defer [\w.()]+\.Close\(\)'

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/cairnrepo/cairn]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
