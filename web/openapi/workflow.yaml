tags:
  - { name: workflow, description: "Protected branches, releases, and what is happening to a file on other branches." }

paths:
  /api/v1/repos/{tenant}/{repo}/protections:
    parameters: *inRepo
    get:
      operationId: listProtections
      tags: [workflow]
      summary: List the protections, and what they mean for the caller on one branch
      x-role: viewer
      parameters:
        - { name: ref, in: query, description: "The branch, which need not exist. The default one if it is left out.", schema: { type: string } }
      responses:
        "200":
          description: By name or pattern.
          content:
            application/json:
              schema:
                type: object
                required: [protections, branch]
                properties:
                  protections: { type: array, items: &protection { $ref: "#/components/schemas/Protection" } }
                  branch:
                    type: object
                    required: [protected, may_save, may_delete, approvals]
                    properties:
                      protected: { type: boolean }
                      may_save: { type: boolean }
                      may_delete: { type: boolean }
                      approvals: { type: integer, description: That a merge into it needs. }
        "404": *notFound
        default: *problem
  /api/v1/repos/{tenant}/{repo}/protections/{branch}:
    parameters: [*tenant, *repo, { name: branch, in: path, required: true, description: "A branch's name, in which `*` stands for any text. Its slashes may be encoded or not.", schema: { type: string } }]
    put:
      operationId: protect
      tags: [workflow]
      summary: Set the protection for a name or pattern
      description: |
        Where several match a branch, all hold, for admins too. A matching branch can be made by an admin or by one who may
        save on it, and be force-pushed or deleted by one who is both. A repository can have 100.
      x-role: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties: &protectionFields
                save: &parties { type: array, maxItems: 200, items: { type: string, pattern: "^(role:(editor|admin)|user:.+|group:.+)$" }, description: Who may save directly. Nobody if it is left out. }
                merge: { <<: *parties, description: Who may merge a change request. All editors if it is left out. }
                approvals: { type: integer, minimum: 0, maximum: 10, description: "Of the latest commit, by editors who are neither the author nor contributors." }
      responses:
        "200": { description: The protection., content: { application/json: { schema: *protection } } }
        "404": *notFound
        "413": *tooLarge
        default: *problem
    delete:
      operationId: unprotect
      tags: [workflow]
      summary: Remove a protection
      x-role: admin
      responses:
        "204": { description: It is gone. }
        "404": *notFound
        default: *problem
  /api/v1/repos/{tenant}/{repo}/elsewhere/{path}:
    parameters: *atPath
    get:
      operationId: lookElsewhere
      tags: [workflow]
      summary: Find a file's locks and changes on other branches
      description: A branch is left out if the default one has all its commits, or its request was merged or closed at its present commit.
      x-role: viewer
      parameters: [*ref]
      responses:
        "200":
          description: Up to 10 of each.
          content:
            application/json:
              schema:
                type: object
                required: [locks, changes, more]
                properties:
                  locks: { type: array, items: { $ref: "#/components/schemas/Lock" } }
                  more: { type: boolean }
                  changes:
                    type: array
                    description: The default branch first, and then the newest.
                    items:
                      type: object
                      required: [branch, time]
                      properties:
                        branch: { type: string }
                        deleted: { type: boolean, description: The file is deleted there or has moved away. }
                        time: { <<: *time, description: Of the branch's last commit. }
                        request: { type: integer, description: The change request that is open from it. }
                        title: { type: string }
        "404": *notFound
        default: *problem
  /api/v1/repos/{tenant}/{repo}/releases:
    parameters: *inRepo
    get:
      operationId: listReleases
      tags: [workflow]
      summary: List the releases, which are the git tags of commits
      x-role: viewer
      responses:
        "200":
          description: Newest first.
          content: { application/json: { schema: { type: object, required: [releases], properties: { releases: { type: array, items: &release { $ref: "#/components/schemas/Release" } } } } } }
        "404": *notFound
        default: *problem
    post:
      operationId: createRelease
      tags: [workflow]
      summary: Name a version with an annotated git tag
      x-role: editor
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name]
              properties:
                name: { type: string, description: One that no release or branch has. }
                from: { type: string, description: "A branch, tag or commit. The default branch if it is left out." }
                notes: { type: string, maxLength: 20000 }
      responses:
        "201": { description: The release., content: { application/json: { schema: *release } } }
        "404": *notFound
        "409": *conflict
        "413": *tooLarge
        default: *problem
  /api/v1/repos/{tenant}/{repo}/releases/{release}:
    parameters: &ofRelease [*tenant, *repo, { name: release, in: path, required: true, description: Its slashes may be encoded or not., schema: { type: string } }]
    delete:
      operationId: deleteRelease
      tags: [workflow]
      summary: Delete a release, whose tag stays among the former tips
      x-role: admin
      responses:
        "204": { description: It is gone. }
        "404": *notFound
        default: *problem
  /api/v1/repos/{tenant}/{repo}/release-zips/{release}:
    parameters: *ofRelease
    get:
      operationId: downloadRelease
      tags: [workflow]
      summary: Download a release as a ZIP
      x-role: viewer
      responses:
        "200": { description: "All its files, and large ones with their real bytes.", content: *bytes }
        "404": *notFound
        default: *problem

components:
  schemas:
    Protection:
      type: object
      required: [branch, save, merge, approvals]
      properties:
        <<: *protectionFields
        branch: { type: string }
    Release:
      type: object
      required: [name, commit, notes, author, time]
      properties:
        name: { type: string }
        commit: { type: string }
        notes: { type: string }
        author: { type: string, description: "Who made the tag or, if it has no annotation, the commit." }
        time: *time
