tags:
  - { name: editing, description: "Drafts, merging, and who has a file open." }

paths:
  /api/v1/repos/{tenant}/{repo}/drafts:
    parameters: *inRepo
    get:
      operationId: listDrafts
      tags: [editing]
      summary: List one's own drafts
      x-role: viewer
      parameters:
        - { name: path, in: query, description: "Only those of this file, on `ref` or the default branch.", schema: { type: string } }
        - { name: ref, in: query, description: Only those on this branch., schema: { type: string } }
      responses:
        "200":
          description: The drafts, newest first.
          content:
            application/json:
              schema:
                type: object
                required: [drafts]
                properties:
                  drafts:
                    type: array
                    items:
                      type: object
                      required: [id, path, ref, revision, size, time]
                      properties:
                        id: { type: string }
                        path: { type: string, description: "Where the file is now, if it has moved." }
                        ref: { type: string }
                        base: *id
                        revision: { type: integer }
                        size: { type: integer }
                        time: *time
        "404": *notFound
        default: *problem
  /api/v1/repos/{tenant}/{repo}/drafts/{id}:
    parameters: &ownID [*tenant, *repo, { name: id, in: path, required: true, description: The client chooses it., schema: { type: string, pattern: "^[A-Za-z0-9_-]{1,64}$" } }]
    get:
      operationId: readDraft
      tags: [editing]
      summary: Read one's draft
      x-role: viewer
      responses:
        "200": { description: Its newest revision., content: *bytes }
        "404": *notFound
        default: *problem
    put:
      operationId: keepDraft
      tags: [editing]
      summary: Keep unsaved text
      description: |
        It is on disk when the call answers, only its user can read it, and it stays until it is discarded.
        A user can have 1,000 drafts in a repository, of 64 MiB each.
      x-role: viewer
      parameters:
        - { name: path, in: query, required: true, schema: { type: string } }
        - *branch
        - &base { name: base, in: query, description: The id of the content that the text started from. A new file has none., schema: { type: string } }
        - { name: revision, in: query, description: "The highest wins, in whatever order they arrive. One that is there already is not replaced.", schema: { type: integer, minimum: 0, default: 0 } }
      requestBody: { content: *bytes }
      responses:
        "204": { description: Kept. }
        "404": *notFound
        "413": *tooLarge
        default: *problem
    delete:
      operationId: discardDraft
      tags: [editing]
      summary: Discard one's draft
      x-role: viewer
      parameters: [{ name: revision, in: query, description: Keep any later one., schema: { type: integer, minimum: 0 } }]
      responses:
        "204": { description: "Discarded, or there was none." }
        "404": *notFound
        default: *problem
  /api/v1/repos/{tenant}/{repo}/merge/{path}:
    parameters: *atPath
    post:
      operationId: mergeFile
      tags: [editing]
      summary: Merge one's text with what a file has become
      description: |
        Nothing is saved. Changes conflict if they touch the same line, or if one adds lines right beside the other.
        Each version can have 64 MiB and 2,000,000 lines.
      x-role: viewer
      parameters: [*ref, *base]
      requestBody: { content: *bytes }
      responses:
        "200":
          description: The merged text, decoded and without a byte order mark.
          content:
            application/json:
              schema:
                type: object
                required: [id, clean, parts]
                properties:
                  id: { type: string, description: "The file's present version, to save against." }
                  clean: { type: boolean }
                  parts:
                    type: array
                    items:
                      type: object
                      description: Either `text`, or a conflict with the other three.
                      properties: { text: { type: string }, base: { type: string }, mine: { type: string }, theirs: { type: string } }
        "404": *notFound
        "409": *conflict
        "413": *tooLarge
        default: *problem
  /api/v1/repos/{tenant}/{repo}/presence/{id}:
    parameters: *ownID
    put:
      operationId: arrive
      tags: [editing]
      summary: Say which file a tab has open
      description: It holds for 40 s. Others hear of it as `presence` on `/api/v1/events`.
      x-role: viewer
      parameters: [{ name: path, in: query, schema: { type: string } }, *ref]
      responses:
        "200":
          description: Who has it open.
          content: { application/json: { schema: { type: object, required: [users], properties: { users: { type: array, items: { type: string } } } } } }
        "404": *notFound
        default: *problem
    delete:
      operationId: leave
      tags: [editing]
      summary: Say that a tab has left its file
      x-role: viewer
      responses:
        "204": { description: Noted. }
        "404": *notFound
        default: *problem
