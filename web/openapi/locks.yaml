tags:
  - { name: locks, description: Edit locks. }

paths:
  /api/v1/locks:
    get:
      operationId: listAllLocks
      tags: [locks]
      summary: List the locks in every repository that the caller may read
      responses:
        "200": &locks
          description: The locks, by path.
          content:
            application/json:
              schema:
                type: object
                required: [locks]
                properties: { locks: { type: array, items: { $ref: "#/components/schemas/Lock" } } }
        default: *problem
  /api/v1/repos/{tenant}/{repo}/locks:
    parameters: *inRepo
    get:
      operationId: listLocks
      tags: [locks]
      summary: List the locks
      x-role: viewer
      parameters:
        - { name: ref, in: query, description: Only those that hold on this branch., schema: { type: string, default: "*" } }
        - { name: path, in: query, description: Only those that cover this path or lie under it., schema: { type: string } }
      responses:
        "200": *locks
        "404": *notFound
        default: *problem
  /api/v1/repos/{tenant}/{repo}/locks/{path}:
    parameters: *atPath
    put:
      operationId: lock
      tags: [locks]
      summary: Take a lock, or renew one's own
      description: A lock on a folder covers all that is under it. The path need not exist yet, and cannot be the root.
      x-role: editor
      parameters:
        - &lockRef { name: ref, in: query, description: "A branch, or `*` for all. Without it, the default branch.", schema: { type: string } }
        - &hold
          name: hold
          in: query
          description: Tells apart one user's locks on a path, such as those of two tabs.
          schema: { type: string, pattern: "^[A-Za-z0-9_-]{0,64}$" }
        - &ttl
          name: ttl
          in: query
          description: Seconds from now, from 1 to 31622400, or `forever`.
          schema: { type: string, pattern: "^([0-9]+|forever)$", default: "604800" }
        - &door { name: door, in: query, description: What others are told that it came through., schema: { type: string, enum: [api, web], default: api } }
        - { name: comment, in: query, description: "Why it is taken, in up to 1,000 bytes.", schema: { type: string } }
        - { name: renew, in: query, description: Answer 404 rather than take a lock that has ended., schema: { type: boolean } }
        - { name: force, in: query, description: End the locks that are in the way. For the tenant's admins., schema: { type: boolean } }
      responses:
        "200": { description: The lock., content: &aLock { application/json: { schema: { $ref: "#/components/schemas/Lock" } } } }
        "404": *notFound
        "413": *tooLarge
        "423": *locked
        default: *problem
    delete:
      operationId: unlock
      tags: [locks]
      summary: Release a lock
      description: Without `hold`, it ends the lock that was taken without one or, if there is none, the caller's others on that path.
      x-role: editor
      parameters:
        - *lockRef
        - *hold
        - { name: force, in: query, description: End everyone's locks on this path. For the tenant's admins., schema: { type: boolean } }
      responses:
        "204": { description: "Released, or there was none." }
        "404": *notFound
        "423": *locked
        default: *problem
  /api/v1/repos/{tenant}/{repo}/lock-requests/{path}:
    parameters: *atPath
    post:
      operationId: requestLock
      tags: [locks]
      summary: Ask the holder for a lock
      description: The parameters describe the lock that a hand-over is to give. The request ends with the lock that is in the way.
      x-role: editor
      parameters:
        - *lockRef
        - *hold
        - *ttl
        - *door
        - { name: comment, in: query, description: "A message to the holder, of up to 1,000 bytes.", schema: { type: string } }
      responses:
        "200": { description: "The lock that is in the way or, if none is, the caller's new one.", content: *aLock }
        "404": *notFound
        "413": *tooLarge
        default: *problem
    delete:
      operationId: withdrawRequest
      tags: [locks]
      summary: Withdraw one's request, or decline another's
      x-role: editor
      parameters:
        - *lockRef
        - { name: user, in: query, description: Whose request the holder declines., schema: { type: string } }
      responses:
        "204": { description: "Withdrawn, or there was none." }
        "404": *notFound
        default: *problem
  /api/v1/repos/{tenant}/{repo}/handovers/{path}:
    parameters: *atPath
    post:
      operationId: handOver
      tags: [locks]
      summary: Hand a lock to someone who asked for it
      description: The caller's locks that are in the asker's way end, and the asker's begins, in one step.
      x-role: editor
      parameters:
        - *lockRef
        - { name: to, in: query, required: true, description: The asker., schema: { type: string } }
      responses:
        "200": { description: The asker's lock., content: *aLock }
        "404": *notFound
        "423": *locked
        default: *problem

components:
  schemas:
    Lock:
      type: object
      required: [path, ref, owner, hold, door, since]
      properties:
        path: { type: string }
        ref: { type: string, description: "A branch, or `*` for all." }
        taken_on: { type: string, description: "The branch that was asked for, if the lock is on all because its file is `lockable`." }
        owner: { type: string }
        hold: { type: string, description: "`default` if it was taken without one." }
        door: { type: string, enum: [api, web, webdav, lfs] }
        shared: { type: boolean, description: Others can hold shared locks beside it. }
        shallow: { type: boolean, description: It covers a folder's own entries and nothing deeper. }
        comment: { type: string }
        detail: { type: string, description: What a WebDAV client said of the owner. }
        since: *time
        expires: { <<: *time, description: Absent if it lasts until it is released. }
        repo: { type: string, description: "`TENANT/REPOSITORY`, in the list of all locks." }
        requests:
          type: array
          description: Who asks for it, and the lock that each would get.
          items:
            type: object
            required: [user, time, path, ref, hold, door, ttl]
            properties:
              user: { type: string }
              message: { type: string }
              time: *time
              path: { type: string }
              ref: { type: string }
              hold: { type: string }
              door: { type: string }
              ttl: { type: integer, description: "Seconds, or -1 for `forever`." }
