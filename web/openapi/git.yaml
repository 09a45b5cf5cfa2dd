paths:
  /api/v1/repos/{tenant}/{repo}/former-tips:
    parameters: *inRepo
    get:
      operationId: listFormerTips
      tags: [history]
      summary: List where branches and tags were before they were rewritten or deleted
      description: Their history is kept. To bring one back, create a branch from its commit.
      x-role: admin
      responses:
        "200":
          description: The tips, newest first.
          content:
            application/json:
              schema:
                type: object
                required: [tips]
                properties:
                  tips:
                    type: array
                    items:
                      type: object
                      required: [ref, commit, user, time]
                      properties:
                        ref: { type: string, description: "The full name, such as `refs/heads/main`." }
                        commit: *id
                        user: { type: string }
                        time: *time
        "404": *notFound
        default: *problem
  /api/v1/tenants/{tenant}/imports:
    parameters: [*tenant]
    post:
      operationId: startImport
      tags: [repositories]
      summary: Import a repository from a git URL
      description: It copies every branch and tag with its history and LFS objects, in the background. The repository appears whole or not at all.
      x-role: editor
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, url]
              properties:
                name: *newName
                url: { type: string, description: "An http or https URL. A private address or a local folder needs an operator's leave." }
                username: { type: string }
                password: { type: string, description: Or a token. It is never stored or logged. }
      responses:
        "202": { description: It has begun., content: &anImport { application/json: { schema: { $ref: "#/components/schemas/Import" } } } }
        "409": *conflict
        default: *problem
    get:
      operationId: listImports
      tags: [repositories]
      summary: List the imports of the last week
      x-role: editor
      responses:
        "200":
          description: The imports, newest first.
          content:
            application/json:
              schema:
                type: object
                required: [imports]
                properties: { imports: { type: array, items: { $ref: "#/components/schemas/Import" } } }
        default: *problem
  /api/v1/tenants/{tenant}/imports/{id}:
    parameters: [*tenant, { name: id, in: path, required: true, schema: { type: string } }]
    get:
      operationId: getImport
      tags: [repositories]
      summary: Show an import's progress
      x-role: editor
      responses:
        "200": { description: Its status., content: *anImport }
        "404": *notFound
        default: *problem
    delete:
      operationId: cancelImport
      tags: [repositories]
      summary: Cancel an import, or take one that has ended off the list
      x-role: editor
      responses:
        "204": { description: "A running import fails within moments, unless it has just finished." }
        "404": *notFound
        default: *problem

components:
  schemas:
    Import:
      type: object
      required: [id, name, user, state, phase, done, total, time]
      properties:
        id: { type: string }
        name: { type: string, description: Of the new repository. }
        user: { type: string }
        state: { type: string, enum: [running, done, failed] }
        phase: { type: string, enum: [waiting, connecting, receiving history, checking history, copying large files, finished] }
        done: { type: integer, format: int64, description: Bytes of this phase. }
        total: { type: integer, format: int64, description: 0 if it is not known. }
        absent: { type: integer, description: LFS objects of old commits that the source does not have. }
        error: { type: string }
        time: *time
