paths:
  /api/v1/repos/{tenant}/{repo}/latest/{path}:
    parameters: *atPath
    get:
      operationId: lastChanges
      tags: [history]
      summary: Find the last commit of each entry of a folder
      x-role: viewer
      parameters: [*ref]
      responses:
        "200":
          description: What was found within half a second.
          content:
            application/json:
              schema:
                type: object
                required: [entries, commits, complete]
                properties:
                  entries: { type: object, description: By name., additionalProperties: *id }
                  commits:
                    type: object
                    description: By id.
                    additionalProperties:
                      type: object
                      required: [author, time, message]
                      properties: { author: { type: string }, time: *time, message: { type: string } }
                  complete: { type: boolean, description: "If false, ask again. The same node goes on from where it was." }
        "404": *notFound
        "409": *conflict
        default: *problem
  /api/v1/repos/{tenant}/{repo}/paths:
    parameters: *inRepo
    get:
      operationId: findPaths
      tags: [files]
      summary: Find files by some letters of their path
      x-role: viewer
      parameters:
        - *ref
        - { name: q, in: query, description: "Words whose letters must occur in order, in any case and with or without accents. Up to 256 bytes.", schema: { type: string } }
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 1000, default: 50 } }
      responses:
        "200":
          description: The best first.
          content:
            application/json:
              schema: { type: object, required: [paths, total], properties: { paths: { type: array, items: { type: string } }, total: { type: integer } } }
        "404": *notFound
        default: *problem
  /api/v1/repos/{tenant}/{repo}/deleted/{path}:
    parameters: *atPath
    get:
      operationId: listDeleted
      tags: [history]
      summary: List the deleted files under a folder
      description: A page covers at most 2,000 commits, so it can be short and still have `next`.
      x-role: viewer
      parameters:
        - *ref
        - *cursor
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 10000, default: 50 } }
      responses:
        "200":
          description: The latest first.
          content:
            application/json:
              schema:
                type: object
                required: [files]
                properties:
                  files:
                    type: array
                    items:
                      type: object
                      required: [path, commit, deleted_in, author, time, message]
                      properties:
                        path: { type: string }
                        commit: { type: string, description: "The last commit that has the file, to restore it from." }
                        deleted_in: *id
                        author: { type: string }
                        time: *time
                        message: { type: string }
                  next: *next
        "404": *notFound
        default: *problem
  /api/v1/repos/{tenant}/{repo}/activity:
    parameters: *inRepo
    get:
      operationId: activity
      tags: [events]
      summary: List a repository's events, the latest first
      x-role: viewer
      parameters:
        - { name: before, in: query, description: Only those before this sequence number., schema: { type: integer, minimum: 1 } }
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 10000, default: 100 } }
      responses:
        "200":
          description: A page of events.
          content:
            application/json:
              schema:
                type: object
                required: [events]
                properties:
                  events: { type: array, items: { $ref: "#/components/schemas/Event" } }
                  next: { type: integer, description: The `before` of the next page. The last page has none. }
        "404": *notFound
        default: *problem
  /api/v1/repos/{tenant}/{repo}/archive/{path}:
    parameters: *atPath
    get:
      operationId: downloadZip
      tags: [files]
      summary: Download a folder as a ZIP
      x-role: viewer
      parameters:
        - *ref
        - { name: name, in: query, description: Only these entries of the folder., schema: { type: array, items: { type: string } } }
      responses:
        "200": { description: "The ZIP, with paths that start inside the folder.", content: *bytes }
        "404": *notFound
        "409": *conflict
        default: *problem
  /api/v1/repos/{tenant}/{repo}/batch/{path}:
    parameters: *atPath
    post:
      operationId: uploadFiles
      tags: [files]
      summary: Save many files in a folder, as one commit
      description: |
        The body is a ZIP (`application/zip`), which is unpacked, or `multipart/form-data` in which each part's name is
        its percent-encoded path in the folder. A name that ends in `/` makes a folder. Links, `.git`, `__MACOSX` and
        `.DS_Store` are skipped. It can have 50,000 entries, and 256 MiB in files of under 1 MiB. A ZIP can unpack to 16 GiB.
      x-role: editor
      parameters:
        - *branch
        - *message
        - { name: replace, in: query, description: Replace files that exist with other content., schema: { type: boolean } }
      requestBody: { required: true, content: *bytes }
      responses:
        "201":
          description: Saved.
          content: &bundled
            application/json:
              schema:
                type: object
                required: [files, skipped]
                properties: { commit: *id, files: { type: integer }, skipped: { type: integer } }
        "200": { description: All of it was there already., content: *bundled }
        <<: *refusedSave
