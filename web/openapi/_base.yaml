openapi: 3.0.3
info:
  title: Cairn
  version: "1"
  description: |
    A clustered asset repository on plain git. Any node answers any call, and a change that has
    answered on one node is seen by the next request on all.

    `x-role` is the least role that a call needs in the repository or tenant of its URL. An operator is admin of
    every tenant. Every GET also answers HEAD. Every answer has an `X-Request-Id`: the request's own
    if that has 1 to 128 letters, digits and `_:.-`, and otherwise a new one.

    A JSON body may have 1 MiB, and that of a commit 128 MiB. Unknown members are ignored.
servers:
  - url: ../..
    description: The cluster that served this document, under its sub-path if it has one.
security: [{ bearer: [] }, { basic: [] }, { cookie: [] }]
tags:
  - { name: files, description: Read and save. }
  - { name: history, description: "Commits, differences and branches." }
  - { name: events, description: Streams of changes. }
  - { name: repositories, description: Repositories and the trash. }
  - { name: tenants, description: Tenants and their members. }
  - { name: users, description: Accounts and tokens. }
  - { name: session, description: Signing in from a browser. }
  - { name: cluster, description: "Health, nodes and maintenance." }

paths:
  /healthz:
    get:
      operationId: alive
      tags: [cluster]
      summary: Ask whether the process answers
      description: It touches no storage.
      security: []
      responses:
        "200": { description: It does., content: &text { text/plain: { schema: { type: string } } } }
        default: &problem { $ref: "#/components/responses/Problem" }
  /readyz:
    get:
      operationId: ready
      tags: [cluster]
      summary: Ask whether this node should be sent requests
      description: It answers 503 while the storage is away, and once the node is stopping.
      security: []
      responses:
        "200": { description: It is ready., content: *text }
        default: *problem
  /metrics:
    get:
      operationId: metrics
      tags: [cluster]
      summary: Read this node's Prometheus metrics
      description: For operators. A caller on the node's own machine, through no proxy, needs no credentials.
      security: [{}, { bearer: [] }, { basic: [] }, { cookie: [] }]
      responses:
        "200": { description: Prometheus's text format., content: *text }
        default: *problem
  /api/v1/openapi.json:
    get:
      operationId: openAPI
      tags: [cluster]
      summary: Read this document
      security: []
      responses:
        "200": { description: The document., content: { application/json: { schema: { type: object } } } }
        default: *problem
  /api/v1/cluster:
    get:
      operationId: listNodes
      tags: [cluster]
      summary: List the nodes
      responses:
        "200":
          description: The cluster, as this node sees it.
          content:
            application/json:
              schema:
                type: object
                required: [id, nodes]
                properties:
                  id: { type: string, description: The value for `--cluster-id`. }
                  nodes: { type: array, items: { $ref: "#/components/schemas/Node" } }
        default: *problem
  /api/v1/maintenance:
    get:
      operationId: getMaintenance
      tags: [cluster]
      summary: Ask whether the cluster is read-only
      responses:
        "200": { description: The mode., content: &maintenance { application/json: { schema: { $ref: "#/components/schemas/Maintenance" } } } }
        default: *problem
    put:
      operationId: setMaintenance
      tags: [cluster]
      summary: Make every node read-only, or writable again
      description: For operators. While it is on, other changes answer 503 `read_only`. Signing in and out still works.
      requestBody: { required: true, content: *maintenance }
      responses:
        "200": { description: The new mode., content: *maintenance }
        default: *problem

  /api/v1/events:
    get:
      operationId: streamRepos
      tags: [events]
      summary: Follow several repositories on one connection
      description: |
        Each repository begins with an event of type `ready`, whose data is `{"tenant", "repo", "epoch", "sequence"}`.
        Its changes after that sequence follow, with no `id`; this stream does not resume. One that does not exist,
        or that the caller cannot or can no longer read, gives an event of type `gone` with `{"tenant", "repo"}`.
        An event of type `presence`, with `{"tenant", "repo", "ref", "path", "users"}`, says who now has a file open.
        `TENANT/` with no repository follows that tenant's style, and gives an event of type `style` when its manifest changes.
      parameters:
        - name: repo
          in: query
          required: true
          description: "`TENANT/REPOSITORY`, once for each."
          schema: { type: array, minItems: 1, maxItems: 100, items: { type: string } }
        - &topicFilter
          name: topic
          in: query
          description: Only the topics that match one of these. `*` stands for one token, and a final `>` for the rest.
          schema: { type: array, maxItems: 100, items: { type: string } }
      responses:
        "200": &events { $ref: "#/components/responses/Events" }
        default: *problem

  /api/v1/session:
    post:
      operationId: signIn
      tags: [session]
      summary: Sign in with a password
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, password]
              properties: { name: { type: string }, password: { type: string, format: password } }
      responses:
        "200": &signedIn { $ref: "#/components/responses/SignedIn" }
        "429": &throttled { $ref: "#/components/responses/Throttled" }
        default: *problem
    get:
      operationId: whoAmI
      tags: [session]
      summary: Read the caller's account
      parameters:
        - { name: tenant, in: query, description: "Has this tenant's cell answer, where the caller's name may differ.", schema: { type: string } }
      responses:
        "200": { description: The caller., content: &user { application/json: { schema: { $ref: "#/components/schemas/User" } } } }
        default: *problem
    delete:
      operationId: signOut
      tags: [session]
      summary: End the cookie's session on every node
      security: []
      responses:
        "204": { description: "The session, if there was one, has ended." }
        default: *problem
  /api/v1/invitations/check:
    post:
      operationId: checkInvitation
      tags: [session]
      summary: Ask whom an invitation is for
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [token]
              properties: { token: &invitation { type: string, description: "What follows the `#` in the link." } }
      responses:
        "200":
          description: The invitation is good.
          content: { application/json: { schema: { type: object, required: [name], properties: { name: { type: string } } } } }
        "404": &notFound { $ref: "#/components/responses/NotFound" }
        default: *problem
  /api/v1/invitations/accept:
    post:
      operationId: acceptInvitation
      tags: [session]
      summary: Use up an invitation to set a password, and sign in
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [token, password]
              properties: { token: *invitation, password: &password { $ref: "#/components/schemas/Password" } }
      responses:
        "200": *signedIn
        "404": *notFound
        default: *problem

  /api/v1/users:
    get:
      operationId: listUsers
      tags: [users]
      summary: List all users
      description: For operators.
      responses:
        "200":
          description: The users, by name.
          content:
            application/json:
              schema:
                type: object
                required: [users]
                properties: { users: { type: array, items: { $ref: "#/components/schemas/User" } } }
        default: *problem
    post:
      operationId: createUser
      tags: [users]
      summary: Create a user
      description: For operators. Without a password, the answer has a `link` at which the user sets one.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name]
              properties:
                name: &newName { $ref: "#/components/schemas/NewName" }
                password: *password
                <<: &details
                  full_name: { type: string, maxLength: 200, description: "The author of the user's commits. If empty, their name." }
                  email: { type: string, maxLength: 200, description: "If empty, `NAME@cairn.invalid`." }
                  operator: { type: boolean }
                  disabled: { type: boolean, description: "A disabled user's tokens do not work, and their sessions and invitations end." }
      responses:
        "201": { description: The new user., content: *user }
        "409": &conflict { $ref: "#/components/responses/Conflict" }
        default: *problem
  /api/v1/users/{name}:
    parameters: [&userName { $ref: "#/components/parameters/User" }]
    patch:
      operationId: updateUser
      tags: [users]
      summary: Change an account
      description: Users change their own `full_name` and `email`, and operators anything. One enabled operator must remain.
      requestBody: { content: { application/json: { schema: { type: object, properties: *details } } } }
      responses:
        "200": { description: The user as they are now., content: *user }
        "404": *notFound
        "409": *conflict
        default: *problem
  /api/v1/users/{name}/password:
    parameters: [*userName]
    put:
      operationId: changePassword
      tags: [users]
      summary: Set a password
      description: For that user and operators. It ends the user's sessions; one who changes their own with a cookie gets a new cookie.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [password]
              properties:
                current: { type: string, format: password, description: "Needed to change one's own, if there is one." }
                password: *password
      responses:
        "204": { description: The password is set. }
        "404": *notFound
        "429": *throttled
        default: *problem
  /api/v1/users/{name}/invitation:
    parameters: [*userName]
    post:
      operationId: invite
      tags: [users]
      summary: Make a link that sets a user's password
      description: For operators. It works once, within seven days, and voids earlier links.
      responses:
        "201":
          description: The link.
          content: { application/json: { schema: { type: object, required: [link], properties: { link: { type: string, format: uri } } } } }
        "404": *notFound
        "409": *conflict
        default: *problem
  /api/v1/users/{name}/tokens:
    parameters: [*userName]
    get:
      operationId: listTokens
      tags: [users]
      summary: List a user's tokens
      description: &selfOrOperator For that user and operators.
      responses:
        "200":
          description: The tokens, oldest first.
          content:
            application/json:
              schema:
                type: object
                required: [tokens]
                properties: { tokens: { type: array, items: { $ref: "#/components/schemas/Token" } } }
        "404": *notFound
        default: *problem
    post:
      operationId: createToken
      tags: [users]
      summary: Make a token
      description: For that user and operators. A user can have 1,000.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name]
              properties:
                name: { type: string, minLength: 1, maxLength: 200, description: What it is for. }
                <<: &tokenTerms
                  scope:
                    type: string
                    enum: [read, write, admin, all]
                    description: |
                      The most that it may do: read and change nothing, act as an editor, act as an admin, or also
                      manage its user's account and operate. Without it, `all`, or `admin` if it has a tenant.
                  tenant: { type: string, description: The only tenant that it reaches. }
                  repo: { type: string, description: "The only repository of that tenant that it reaches, also after a rename." }
                  expires: { type: string, format: date-time, description: "Without it, never." }
      responses:
        "201": { description: "The token, with its secret.", content: { application/json: { schema: { $ref: "#/components/schemas/NewToken" } } } }
        "404": *notFound
        "409": *conflict
        default: *problem
  /api/v1/users/{name}/tokens/{id}:
    parameters: [*userName, { name: id, in: path, required: true, description: The token's id., schema: { type: string } }]
    delete:
      operationId: deleteToken
      tags: [users]
      summary: Revoke a token
      description: *selfOrOperator
      responses:
        "204": { description: It works on no node any more. }
        "404": *notFound
        default: *problem
  /api/v1/users/{name}/tenants:
    parameters: [*userName]
    get:
      operationId: listTenants
      tags: [users]
      summary: List the tenants that a user can enter
      description: *selfOrOperator
      responses:
        "200":
          description: "The tenants, by name, each with that user's role. Those of other cells come without their policy."
          content:
            application/json:
              schema:
                type: object
                required: [tenants]
                properties: { tenants: { type: array, items: { anyOf: [{ $ref: "#/components/schemas/Tenant" }, { $ref: "#/components/schemas/Whereabouts" }] } } }
        "404": *notFound
        default: *problem

  /api/v1/tenants:
    post:
      operationId: createTenant
      tags: [tenants]
      summary: Create a tenant with no members
      description: For operators.
      requestBody: &named { $ref: "#/components/requestBodies/Named" }
      responses:
        "201": { description: The new tenant., content: &aTenant { application/json: { schema: { $ref: "#/components/schemas/Tenant" } } } }
        "409": *conflict
        default: *problem
  /api/v1/tenants/{tenant}:
    parameters: [&tenant { $ref: "#/components/parameters/Tenant" }]
    get:
      operationId: getTenant
      tags: [tenants]
      summary: Read a tenant
      x-role: viewer
      responses:
        "200": { description: "The tenant, with the caller's role.", content: *aTenant }
        "404": *notFound
        default: *problem
  /api/v1/tenants/{tenant}/members:
    parameters: [*tenant]
    get:
      operationId: listMembers
      tags: [tenants]
      summary: List a tenant's members
      x-role: viewer
      responses:
        "200":
          description: The members, by name.
          content:
            application/json:
              schema:
                type: object
                required: [members]
                properties: { members: { type: array, items: { $ref: "#/components/schemas/Member" } } }
        "404": *notFound
        default: *problem
  /api/v1/tenants/{tenant}/members/{user}:
    parameters: [*tenant, { name: user, in: path, required: true, schema: { type: string } }]
    put:
      operationId: setMember
      tags: [tenants]
      summary: Give a user a role
      x-role: admin
      requestBody:
        required: true
        content: { application/json: { schema: { type: object, required: [role], properties: { role: &role { $ref: "#/components/schemas/Role" } } } } }
      responses:
        "200": { description: The member., content: { application/json: { schema: { $ref: "#/components/schemas/Member" } } } }
        "404": *notFound
        default: *problem
    delete:
      operationId: removeMember
      tags: [tenants]
      summary: Take a user out of a tenant, its groups and its repositories
      x-role: admin
      responses:
        "204": { description: They are no member any more. }
        "404": *notFound
        default: *problem

  /api/v1/tenants/{tenant}/trash:
    parameters: [*tenant]
    get:
      operationId: listTrash
      tags: [repositories]
      summary: List the deleted repositories
      x-role: admin
      responses:
        "200":
          description: The trash.
          content:
            application/json:
              schema:
                type: object
                required: [repos]
                properties: { repos: { type: array, items: { $ref: "#/components/schemas/Trashed" } } }
        "404": *notFound
        default: *problem
  /api/v1/tenants/{tenant}/trash/{id}:
    parameters: [*tenant, &trashID { name: id, in: path, required: true, description: The id that the trash lists., schema: { type: string } }]
    delete:
      operationId: purgeRepo
      tags: [repositories]
      summary: Remove a deleted repository for good
      x-role: admin
      responses:
        "204": { description: It is gone. }
        "404": *notFound
        default: *problem
  /api/v1/tenants/{tenant}/trash/{id}/restore:
    parameters: [*tenant, *trashID]
    post:
      operationId: restoreRepo
      tags: [repositories]
      summary: Bring a deleted repository back
      description: It takes its old name, unless the body gives another.
      x-role: admin
      requestBody: { content: { application/json: { schema: { type: object, properties: { name: *newName } } } } }
      responses:
        "200": &aRepo { $ref: "#/components/responses/Repository" }
        "404": *notFound
        "409": *conflict
        default: *problem
  /api/v1/repos/{tenant}:
    parameters: [*tenant]
    get:
      operationId: listRepos
      tags: [repositories]
      summary: List a tenant's repositories
      x-role: guest
      responses:
        "200":
          description: The repositories that the caller may read.
          content:
            application/json:
              schema:
                type: object
                required: [repos]
                properties:
                  repos:
                    type: array
                    items:
                      type: object
                      required: [name, default_branch]
                      properties:
                        id: { type: string }
                        name: { type: string }
                        default_branch: { type: string }
                        role: *role
                        problem: { type: string, description: "Why it cannot be read. It then has no id, and an empty default branch." }
        "404": *notFound
        default: *problem
    post:
      operationId: createRepo
      tags: [repositories]
      summary: Create a repository, on the branch main
      x-role: editor
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name]
              properties: { name: *newName, sample: { type: boolean, description: Fill it with the sample project. Otherwise it is empty. } }
      responses:
        "201": *aRepo
        "404": *notFound
        "409": *conflict
        default: *problem
  /api/v1/repos/{tenant}/{repo}:
    parameters: &inRepo [*tenant, &repo { $ref: "#/components/parameters/Repo" }]
    get:
      operationId: getRepo
      tags: [repositories]
      summary: Read a repository's default branch and position
      x-role: viewer
      responses:
        "200": *aRepo
        "404": *notFound
        default: *problem
    patch:
      operationId: updateRepo
      tags: [repositories]
      summary: Rename a repository, or choose its default branch
      x-role: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              description: One of the two.
              properties:
                name: *newName
                default_branch: { type: string, description: A branch that exists. }
      responses:
        "200": *aRepo
        "404": *notFound
        "409": *conflict
        default: *problem
    delete:
      operationId: deleteRepo
      tags: [repositories]
      summary: Move a repository to the trash
      x-role: admin
      responses:
        "204": { description: It is in the trash. }
        "404": *notFound
        default: *problem

  /api/v1/repos/{tenant}/{repo}/files/{path}:
    parameters: &atPath [*tenant, *repo, { $ref: "#/components/parameters/Path" }]
    get:
      operationId: readFile
      tags: [files]
      summary: Read a file's exact bytes, or a symlink's target
      description: Media and PDF have their own content type. Text, HTML included, is `text/plain`, and all else `application/octet-stream`.
      x-role: viewer
      parameters:
        - &ref { $ref: "#/components/parameters/Ref" }
        - { name: download, in: query, description: Have a browser save the file., schema: { type: boolean } }
        - { name: Range, in: header, description: One range of bytes. Several give the whole file., schema: { type: string } }
        - { name: If-Range, in: header, description: The ETag that the range is meant for., schema: { type: string } }
        - { name: If-None-Match, in: header, schema: { type: string } }
        - &ifMatch { $ref: "#/components/parameters/IfMatch" }
      responses:
        "200":
          description: The file.
          headers: &etag { ETag: { $ref: "#/components/headers/ETag" } }
          content: &bytes { "*/*": { schema: { type: string, format: binary } } }
        "206":
          description: The range.
          headers: { <<: *etag, Content-Range: { required: true, schema: { type: string } } }
          content: *bytes
        "304": { description: The file has the version in `If-None-Match`., headers: *etag }
        "404": *notFound
        "409": *conflict
        "412": &stale { $ref: "#/components/responses/Stale" }
        "416":
          description: "`requested_range_not_satisfiable`: the range is malformed, or lies outside the file."
          content: &aProblem { application/problem+json: { schema: { $ref: "#/components/schemas/Problem" } } }
        default: *problem
    put:
      operationId: saveFile
      tags: [files]
      summary: Save a file, as one commit
      description: |
        Without `If-Match` it only creates. Missing folders are made. The bytes that are already there make no
        commit, and give the current one. It releases no lock. `Content-Range` and `Content-Encoding` are refused.
      x-role: editor
      parameters:
        - &branch { $ref: "#/components/parameters/Branch" }
        - &message { $ref: "#/components/parameters/Message" }
        - *ifMatch
        - { name: If-None-Match, in: header, description: "With `*`, a file that exists gives 412 in place of 428.", schema: { type: string } }
      requestBody: { description: "The bytes, up to 16 GiB.", content: *bytes }
      responses:
        "200":
          description: Replaced, or unchanged.
          headers: *etag
          content: &saved
            application/json:
              schema:
                type: object
                required: [commit, id]
                properties: { commit: &id { $ref: "#/components/schemas/ObjectID" }, id: *id }
        "201": { description: Created., headers: *etag, content: *saved }
        <<: &refusedSave
          "404": *notFound
          "409": *conflict
          "412": *stale
          "413": &tooLarge { $ref: "#/components/responses/TooLarge" }
          "423": &locked { $ref: "#/components/responses/Locked" }
          "428": { $ref: "#/components/responses/VersionRequired" }
          default: *problem
    delete:
      operationId: deleteFile
      tags: [files]
      summary: Delete a file or a whole folder, as one commit
      description: It ends the caller's locks on what it deletes.
      x-role: editor
      parameters: [*branch, *message, *ifMatch]
      responses:
        "200":
          description: Deleted.
          content: &committed { application/json: { schema: { type: object, required: [commit], properties: { commit: *id } } } }
        "404": *notFound
        "412": *stale
        "413": *tooLarge
        "423": *locked
        default: *problem
  /api/v1/repos/{tenant}/{repo}/commits:
    parameters: *inRepo
    post:
      operationId: commit
      tags: [files]
      summary: Make many changes in one commit, all or nothing
      description: Each change sees those before it.
      x-role: editor
      parameters: [*branch, *message]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [changes]
              properties:
                message: { type: string, description: It wins over the one in the query. }
                changes: { type: array, minItems: 1, maxItems: 50000, items: { $ref: "#/components/schemas/Change" } }
      responses:
        "200": { description: "Nothing changed, and this is the current commit.", content: *committed }
        "201": { description: The new commit., content: *committed }
        <<: *refusedSave
  /api/v1/repos/{tenant}/{repo}/stat/{path}:
    parameters: *atPath
    get:
      operationId: stat
      tags: [files]
      summary: Describe a file or folder
      x-role: viewer
      parameters: [*ref]
      responses:
        "200":
          description: The entry, and where it was found.
          content:
            application/json:
              schema:
                type: object
                required: [name, type, size, id, path, ref_type]
                properties:
                  <<: &entry
                    name: { type: string }
                    type: { type: string, enum: [file, dir, symlink, submodule] }
                    size: { type: integer, format: int64, description: In bytes; 0 for a folder or submodule. }
                    id: *id
                    executable: { type: boolean, description: Set for a file that has that bit. }
                  path: { type: string, description: The path as it is stored. }
                  commit: { type: string, description: What the ref names. An empty repository has none. }
                  ref_type: { type: string, enum: [branch, tag, commit] }
        "404": *notFound
        default: *problem
  /api/v1/repos/{tenant}/{repo}/tree/{path}:
    parameters: *atPath
    get:
      operationId: listTree
      tags: [files]
      summary: List a folder
      x-role: viewer
      parameters:
        - *ref
        - { name: limit, in: query, description: "A page holds at most 100,000.", schema: { type: integer, minimum: 1, default: 1000 } }
        - &cursor { $ref: "#/components/parameters/Cursor" }
      responses:
        "200":
          description: A page of entries.
          content:
            application/json:
              schema:
                type: object
                required: [entries]
                properties:
                  entries: { type: array, items: { type: object, required: [name, type, size, id], properties: *entry } }
                  next: &next { type: string, description: The `cursor` of the next page. The last page has none. }
        "404": *notFound
        "409": *conflict
        default: *problem

  /api/v1/repos/{tenant}/{repo}/history/{path}:
    parameters: *atPath
    get:
      operationId: history
      tags: [history]
      summary: List the commits that changed a file or folder, across renames
      x-role: viewer
      parameters:
        - *ref
        - { name: limit, in: query, description: "A page holds at most 10,000.", schema: { type: integer, minimum: 1, default: 50 } }
        - *cursor
      responses:
        "200":
          description: A page of commits, newest first.
          content:
            application/json:
              schema:
                type: object
                required: [commits]
                properties: { commits: { type: array, items: { $ref: "#/components/schemas/Revision" } }, next: *next }
        "404": *notFound
        default: *problem
  /api/v1/repos/{tenant}/{repo}/diff/{path}:
    parameters: *atPath
    get:
      operationId: diff
      tags: [history]
      summary: Compare the files at or under a path in two commits
      x-role: viewer
      parameters:
        - { name: to, in: query, description: "The newer branch, tag or commit. Without it, the default branch.", schema: { type: string } }
        - { name: from, in: query, description: "The older one. Without it, the first parent of `to`.", schema: { type: string } }
        - name: limit
          in: query
          description: A page holds at most 1,000 files, and ends early once its patches pass 8 MiB.
          schema: { type: integer, minimum: 1, default: 100 }
        - *cursor
      responses:
        "200":
          description: A page of the files that differ.
          content:
            application/json:
              schema:
                type: object
                required: [files]
                properties: { files: { type: array, items: { $ref: "#/components/schemas/FileDiff" } }, next: *next }
        "404": *notFound
        "413": *tooLarge
        default: *problem
  /api/v1/repos/{tenant}/{repo}/branches:
    parameters: *inRepo
    get:
      operationId: listBranches
      tags: [history]
      summary: List the branches
      x-role: viewer
      responses:
        "200":
          description: The branches, by name.
          content:
            application/json:
              schema:
                type: object
                required: [branches]
                properties: { branches: { type: array, items: { $ref: "#/components/schemas/Branch" } } }
        "404": *notFound
        default: *problem
    post:
      operationId: createBranch
      tags: [history]
      summary: Start a branch
      x-role: editor
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name]
              properties:
                name: { type: string, maxLength: 200, description: "A name that git allows, other than `HEAD` or a commit id." }
                from: { type: string, description: "A branch, tag or commit. Without it, the default branch." }
      responses:
        "201": { description: The new branch., content: { application/json: { schema: { $ref: "#/components/schemas/Branch" } } } }
        "404": *notFound
        "409": *conflict
        default: *problem
  /api/v1/repos/{tenant}/{repo}/branches/{branch}:
    parameters: [*tenant, *repo, { name: branch, in: path, required: true, description: Its slashes may be encoded or not., schema: { type: string } }]
    delete:
      operationId: deleteBranch
      tags: [history]
      summary: Delete a branch other than the default one
      x-role: editor
      responses:
        "204": { description: "It is gone, with the locks on it." }
        "404": *notFound
        "409": *conflict
        "423": *locked
        default: *problem

  /api/v1/repos/{tenant}/{repo}/events:
    parameters: *inRepo
    get:
      operationId: streamRepo
      tags: [events]
      summary: Follow a repository
      description: |
        Each event's `id` is its sequence number. With no position, the stream starts when its headers are sent.
        It ends when the node stops, the caller's access ends, or the repository leaves its name. Resume on any node.
      x-role: viewer
      parameters:
        - { name: after, in: query, description: Replay what follows this event; 0 for all., schema: &sequence { type: integer, format: int64, minimum: 0 } }
        - { name: Last-Event-ID, in: header, description: "As `after`, over which it wins.", schema: *sequence }
        - { name: epoch, in: query, description: The epoch that the position belongs to., schema: { type: string } }
        - *topicFilter
      responses:
        "200": *events
        "404": *notFound
        "410": { description: "`position_gone`: the epoch is another, or the position lies ahead.", content: *aProblem }
        default: *problem

components:
  securitySchemes:
    bearer: { type: http, scheme: bearer, description: A token. }
    basic: { type: http, scheme: basic, description: A user's name and one of their tokens. A password does not work here. }
    cookie:
      type: apiKey
      in: cookie
      name: cairn_CELL_CLUSTER
      description: What signing in sets, with the cell's name for `CELL` and the cluster's id for `CLUSTER`. It is good on every node for 30 days.

  parameters:
    Tenant: { name: tenant, in: path, required: true, schema: { type: string } }
    Repo: { name: repo, in: path, required: true, schema: { type: string } }
    User: { name: name, in: path, required: true, description: The user's name., schema: { type: string } }
    Path:
      name: path
      in: path
      required: true
      description: |
        A file or folder, or empty for the root. Percent-encode it segment by segment, and leave the
        slashes between them as they are: `%2F` is refused.
      schema: { type: string }
    Ref: { name: ref, in: query, description: "A branch, tag or commit id. Without it, the default branch.", schema: { type: string } }
    Branch: { name: ref, in: query, description: "A branch. Without it, the default branch.", schema: { type: string } }
    Message: { name: message, in: query, description: "The commit's message, up to 64 KiB. Without it, one is made from the changes.", schema: { type: string } }
    Cursor: { name: cursor, in: query, description: The `next` of the page before., schema: { type: string } }
    IfMatch: { name: If-Match, in: header, description: "The ETag that the path must have, several with commas, or `*` for any.", schema: { type: string } }

  headers:
    ETag: { required: true, description: "The git id of the content, in quotes.", schema: { type: string } }
    RetryAfter: { description: With 429 and 503; in seconds., schema: { type: integer } }

  requestBodies:
    Named:
      required: true
      content: { application/json: { schema: { type: object, required: [name], properties: { name: *newName } } } }

  responses:
    Repository: { description: The repository., content: { application/json: { schema: { $ref: "#/components/schemas/Repository" } } } }
    SignedIn:
      description: The user, who is now signed in.
      headers: { Set-Cookie: { required: true, schema: { type: string } } }
      content: *user
    Events:
      description: Server-sent events. The `data` of each change is an `Event` as JSON. A comment comes every 15 s.
      content: { text/event-stream: { schema: { type: string } } }
    NotFound: { description: "`not_found`: there is no such thing, or the caller is no member of the tenant.", content: *aProblem }
    Conflict:
      description: "`name_taken`; `wrong_type`: a file is where a folder must be, or the reverse; `conflict`: the present state forbids it."
      content: *aProblem
    Stale: { description: "`version_mismatch`: the path does not have the version that was named.", content: *aProblem }
    TooLarge: { description: "`too_large`: over a limit, which `detail` names.", content: *aProblem }
    Locked: { description: "`locked`: another user holds a lock. See `path`, `owner` and `expires`.", content: *aProblem }
    VersionRequired: { description: "`version_required`: the path exists, and no version was named.", content: *aProblem }
    Throttled:
      description: "`too_many_attempts`: there were too many wrong passwords."
      headers: &retry { Retry-After: { $ref: "#/components/headers/RetryAfter" } }
      content: *aProblem
    Problem:
      description: |
        What any call may answer. Only after `outcome_unknown` may something have been written.

        | Status | Code | Meaning |
        |---|---|---|
        | 400 | `invalid` | The request is malformed, or a name cannot be stored. |
        | 401 | `unauthenticated` | No or bad credentials. |
        | 403 | `forbidden` | The role is too low, or a browser sent the request from another site. |
        | 403 | `insecure_transport` | Credentials came over plain HTTP from another machine. |
        | 413 | `too_large` | The body is over its limit. |
        | 429 | `over_limit` | The tenant or the user is over a ceiling, or over a fair share of the node. |
        | 500 | `storage_damaged` | Stored data is missing or damaged. |
        | 503 | `busy` | The request could not be served in time, or the node is stopping. |
        | 503 | `storage_unavailable` | The storage failed. |
        | 503 | `read_only` | The cluster is in maintenance. |
        | 503 | `outcome_unknown` | The storage failed part-way. Read back before trying again. |
        | 507 | `disk_full` | There is no room. |
        | 507 | `tenant_storage_quota_exceeded` | The tenant has no room under its quota. |
      headers: *retry
      content: *aProblem

  schemas:
    Problem:
      type: object
      description: An error, as in RFC 9457.
      required: [status, title, code, detail]
      properties:
        status: { type: integer }
        title: { type: string }
        code:
          type: string
          enum:
            [invalid, unauthenticated, forbidden, insecure_transport, not_found, method_not_allowed, name_taken, wrong_type,
             conflict, position_gone, version_mismatch, too_large, requested_range_not_satisfiable, locked, version_required,
             too_many_attempts, over_limit, storage_damaged, busy, storage_unavailable, read_only, outcome_unknown, tenant_storage_quota_exceeded, disk_full]
        detail: { type: string, description: "What went wrong, and what to do." }
        path: { type: string, description: "With `locked`: the path that is locked." }
        owner: { type: string, description: "With `locked`: who holds it." }
        conflicts: { type: array, items: { type: string }, description: "With `conflict`: the paths that stopped a merge." }
        expires: &time { type: string, format: date-time }
    ObjectID: { type: string, pattern: "^[0-9a-f]{40}$", description: "The git id of a commit, a file's content or a folder." }
    NewName: { type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9_-]{0,62}$" }
    Password: { type: string, format: password, minLength: 8, description: "Up to 1,024 bytes." }
    Role:
      type: string
      enum: [viewer, editor, admin]
      description: |
        A viewer reads and searches. An editor also saves, locks, and makes branches and repositories.
        An admin also manages members, repositories and others' locks.
    Maintenance: { type: object, required: [read_only], properties: { read_only: { type: boolean } } }
    Node:
      type: object
      required: [name, url, version, up, self, linked, started, seen]
      properties:
        name: { type: string }
        url: &forOperators { type: string, description: Empty unless the caller is an operator. }
        version: *forOperators
        up: { type: boolean, description: Its heartbeat reached the git directory in the last ten seconds. }
        self: { type: boolean, description: It is the node that answered. }
        linked: { type: boolean, description: Messages pass between it and the node that answered. }
        started: *time
        seen: { <<: *time, description: "Its last heartbeat, or when it stopped." }
        health:
          type: object
          description: "For operators: what the node says of itself, if it answers within a second."
          required: [ready, index_lag_ms, event_lag_ms, streams, time]
          properties:
            ready: { type: boolean, description: As `/readyz` has it. }
            problem: { type: string, description: Why it is not ready. }
            index_lag_ms: { type: integer, description: The age of the oldest indexing work that is not done. }
            event_lag_ms: { type: number, description: "From a change to its event, for the last one that the node streamed." }
            streams: { type: integer, description: Open event streams. }
            time: *time
    User:
      type: object
      required: [name, full_name, email, operator, disabled, has_password]
      properties:
        name: { type: string }
        <<: *details
        has_password: { type: boolean }
        link: { type: string, format: uri, description: Only for a user who has just been created without a password. }
    Token:
      type: object
      required: [id, name, created]
      properties: &token { <<: *tokenTerms, id: { type: string }, name: { type: string }, created: *time }
    NewToken:
      type: object
      required: [id, name, created, token]
      properties: { <<: *token, token: { type: string, description: The secret. It is not shown again. } }
    Tenant:
      type: object
      required: [id, name, state, cell, role]
      properties:
        id: { type: string }
        name: { type: string }
        state: { type: string, enum: [active] }
        cell: { type: string, description: The cluster's `--cell`. }
        role: { type: string, enum: [guest, viewer, editor, admin], description: "A guest is no member, but has a role in some repositories." }
    Member: { type: object, required: [name, role], properties: { name: { type: string }, role: *role } }
    Repository:
      type: object
      required: [id, tenant, name, default_branch, epoch, sequence, empty, role]
      properties:
        id: { type: string, description: It outlives a rename. }
        tenant: { type: string }
        name: { type: string }
        default_branch: { type: string }
        epoch: &epoch { type: string, description: It changes if the numbering of events starts again. }
        sequence: { <<: *sequence, description: The number of the last event. }
        empty: { type: boolean }
        role: *role
    Trashed:
      type: object
      required: [id, name, deleted, deleted_by]
      properties: { id: { type: string }, name: { type: string }, deleted: *time, deleted_by: { type: string } }
    Change:
      type: object
      required: [op, path]
      properties:
        op: { type: string, enum: [put, delete, move, copy, mkdir, restore], description: All but `put` also work on folders. }
        path: { type: string }
        from: { type: string, description: "The source of a `move` or `copy`. For `restore`, the path in `commit`, if it was another." }
        content: { type: string, description: "For `put`: text, saved as UTF-8." }
        content_base64: { type: string, format: byte, description: "For `put`, in place of `content`: any bytes." }
        executable: { type: boolean, description: "For `put`: sets or clears the executable bit. Without it a file keeps its mode." }
        commit: { type: string, description: "For `restore`: the commit, tag or branch to take it from." }
        if_match:
          type: string
          description: |
            As `If-Match`, with or without quotes; nothing is replaced without it. If a `move` or
            `copy` finds `path` free, it is the version that `from` must have.
    ChangeKind: { type: string, enum: [create, update, delete, move] }
    Revision:
      type: object
      required: [id, author, email, time, message, path, change]
      properties:
        id: *id
        author: { type: string }
        email: { type: string }
        time: *time
        message: { type: string }
        path: { type: string, description: What it was called in that commit. }
        change: &kind { $ref: "#/components/schemas/ChangeKind" }
    FileDiff:
      type: object
      required: [path, change]
      properties:
        path: { type: string }
        from: { type: string, description: The old path of a moved file. }
        change: *kind
        old_id: *id
        new_id: *id
        old_commit: { type: string, description: The older commit that was compared. Absent for a first commit. }
        new_commit: { type: string, description: The newer one. }
        patch: { type: string, description: A unified diff. }
        omitted: { type: string, enum: [binary, too_large], description: Why there is no patch. }
    Branch: { type: object, required: [name, commit], properties: { name: { type: string }, commit: *id } }
    Event:
      type: object
      required: [version, sequence, epoch, topic, actor, node, time]
      properties:
        version: { type: string, description: "Its topic's, as `1.0` for `v1`." }
        sequence: { <<: *sequence, description: "1, 2, 3 and so on in each repository and ledger, with no gaps, and the same on every node." }
        epoch: *epoch
        topic: { type: string, description: "`/api/v1/topics` lists them, each with its own schema." }
        tenant: { type: string, description: Absent from the cluster's own events. }
        repo: { type: string, description: Absent from a ledger's events. }
        data: { description: What a ledger's event is about. }
        ref: { type: string }
        path: { type: string }
        from: { type: string, description: The old path or name. }
        commit: *id
        previous: { type: string, description: The commit that a branch left. }
        id: { type: string, description: The id of a file's new content. }
        owner: { type: string, description: Of a lock. }
        hold: { type: string, description: Of a lock. }
        door: { type: string, description: Of a lock. }
        tag: { type: string }
        comment: { type: string, description: A comment's id. }
        request: { type: integer, description: "A change request's id. Its target is `ref`, and its source `from`." }
        verdict: { type: string, description: Of a review. }
        expires: *time
        actor: { type: string }
        node: { type: string, description: The node that recorded it. }
        time: *time
        last: { type: boolean, description: True on a commit's last event. }
