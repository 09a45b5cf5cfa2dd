tags:
  - { name: requests, description: "Change requests: proposing, reviewing and merging the changes of a branch." }

paths:
  /api/v1/requests:
    get:
      operationId: listMyRequests
      tags: [requests]
      summary: List the open requests that concern the caller, in all that they may read
      responses:
        "200":
          description: The latest to change come first.
          content:
            application/json:
              schema:
                type: object
                required: [waiting, mine]
                properties:
                  waiting: { type: array, description: "Those that wait for the caller's review, and their own in which changes were asked.", items: &changeRequest { $ref: "#/components/schemas/ChangeRequest" } }
                  mine: { type: array, description: The caller's other ones., items: *changeRequest }
        default: *problem
  /api/v1/repos/{tenant}/{repo}/requests:
    parameters: *inRepo
    get:
      operationId: listRequests
      tags: [requests]
      summary: List change requests
      x-role: viewer
      parameters:
        - { name: state, in: query, schema: { type: string, enum: [open, merged, closed, all], default: open } }
        - { name: source, in: query, description: Only those from this branch., schema: { type: string } }
        - { name: limit, in: query, description: "A page has at most 1,000.", schema: { type: integer, minimum: 1, default: 50 } }
        - *cursor
      responses:
        "200":
          description: Newest first.
          content: { application/json: { schema: { type: object, required: [requests], properties: { requests: { type: array, items: *changeRequest }, next: *next } } } }
        "404": *notFound
        default: *problem
    post:
      operationId: openRequest
      tags: [requests]
      summary: Ask for a branch to be merged
      description: One request can be open between two branches. It follows its source, and closes when that is deleted.
      x-role: editor
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [title, source]
              properties:
                <<: &requestWording
                  title: { type: string, minLength: 1, maxLength: 200 }
                  description: &requestText { type: string, maxLength: 20000 }
                  reviewers: { type: array, maxItems: 50, items: { type: string }, description: Editors other than the author. }
                source: { type: string }
                target: &requestTarget { type: string, description: The default branch if it is left out. }
      responses:
        "201": &aChangeRequest { description: The request., content: { application/json: { schema: *changeRequest } } }
        "404": *notFound
        "409": *conflict
        "413": *tooLarge
        default: *problem
  /api/v1/repos/{tenant}/{repo}/reviewers:
    parameters: *inRepo
    get:
      operationId: listReviewers
      tags: [requests]
      summary: List the users who can be asked for a review
      x-role: editor
      responses:
        "200":
          description: The repository's editors and admins, by name.
          content: { application/json: { schema: { type: object, required: [reviewers], properties: { reviewers: { type: array, items: { type: string } } } } } }
        "404": *notFound
        default: *problem
  /api/v1/repos/{tenant}/{repo}/proposals:
    parameters: *inRepo
    post:
      operationId: propose
      tags: [requests]
      summary: Save changes on a new branch and open a request from it, all or nothing
      description: Locks on the target do not stop it. If an `if_match` names an older version, the branch starts at the last commit that had it.
      x-role: editor
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [title, changes]
              properties:
                <<: *requestWording
                target: *requestTarget
                message: { type: string, description: The commit's. The title if it is left out. }
                changes: { type: array, minItems: 1, maxItems: 50000, items: { $ref: "#/components/schemas/Change" } }
      responses:
        "201": *aChangeRequest
        <<: *refusedSave
  /api/v1/repos/{tenant}/{repo}/requests/{id}:
    parameters: &inRequest [*tenant, *repo, &requestID { name: id, in: path, required: true, schema: { type: integer, minimum: 1 } }]
    get:
      operationId: getRequest
      tags: [requests]
      summary: Read a request, and how it stands with its target
      x-role: viewer
      responses:
        "200":
          description: The request. Its changed files are the diff from `base` to `commit`.
          content:
            application/json:
              schema:
                type: object
                required: [id, title, state, ahead, behind, conflicts, approvals, approvals_needed, methods, may_merge, may_edit, may_review, blockers]
                properties:
                  <<: &changeRequestFields
                    <<: *requestWording
                    id: { type: integer }
                    tenant: { type: string }
                    repo: { type: string }
                    author: { type: string }
                    source: { type: string }
                    target: { type: string }
                    state: { type: string, enum: [open, merged, closed] }
                    contributors: { type: array, items: { type: string }, description: Those beside the author who saved some of the changes. Their approval does not count. }
                    reviews:
                      type: array
                      description: Each user's latest.
                      items:
                        type: object
                        required: [user, verdict, commit, time, void]
                        properties:
                          user: { type: string }
                          verdict: &verdict { type: string, enum: [approve, changes] }
                          commit: *id
                          time: *time
                          void: { type: boolean, description: The source has moved since. }
                    created: *time
                    updated: *time
                    commit: { type: string, description: "The source's tip: now, or when the request ended." }
                    comments: { type: integer, description: "How many it has, with its reviews." }
                    merged: &landed
                      type: object
                      required: [commit, user, time]
                      properties:
                        commit: *id
                        previous: { type: string, description: Where the target was. }
                        method: &mergeMethod { type: string, enum: [merge, squash, fast-forward] }
                        user: { type: string }
                        time: *time
                    reverted: *landed
                    reverts: { type: integer, description: The request that this one undoes. }
                  base: *id
                  target_commit: *id
                  ahead: { type: integer, description: The commits that only the source has. }
                  behind: { type: integer, description: The commits that only the target has. }
                  conflicts: { type: array, items: { type: string } }
                  approvals: { type: integer }
                  approvals_needed: { type: integer }
                  methods: { type: array, items: *mergeMethod }
                  may_merge: { type: boolean }
                  may_edit: { type: boolean }
                  may_review: { type: boolean }
                  blockers: { type: array, items: { type: string }, description: "What stops the caller's merge, other than conflicts, in sentences." }
        "404": *notFound
        default: *problem
    patch:
      operationId: editRequest
      tags: [requests]
      summary: Reword, close or reopen a request
      x-role: editor
      requestBody:
        required: true
        content: { application/json: { schema: { type: object, properties: { <<: *requestWording, state: { type: string, enum: [open, closed] } } } } }
      responses:
        "200": *aChangeRequest
        "404": *notFound
        "409": *conflict
        "413": *tooLarge
        default: *problem
  /api/v1/repos/{tenant}/{repo}/requests/{id}/comments:
    parameters: *inRequest
    get:
      operationId: listRequestComments
      tags: [requests]
      summary: List a request's comments and reviews
      x-role: viewer
      responses:
        "200":
          description: Oldest first. A comment on a line has the number that the line has now.
          content: { application/json: { schema: { type: object, required: [comments], properties: { comments: { type: array, items: &requestComment { $ref: "#/components/schemas/RequestComment" } } } } } }
        "404": *notFound
        default: *problem
    post:
      operationId: commentOnRequest
      tags: [requests]
      summary: Comment on a request, one of its changed files, or a line
      x-role: viewer
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [text]
              properties: &remark
                text: *requestText
                path: { type: string }
                line: { type: integer, minimum: 1 }
                side: { type: string, enum: [old, new], description: The version that has the line; `new` if it is left out. }
                commit: { type: string, description: "Of the source, as the author saw it; its tip if it is left out." }
      responses:
        "201": { description: The comment., content: { application/json: { schema: *requestComment } } }
        "404": *notFound
        "413": *tooLarge
        default: *problem
  /api/v1/repos/{tenant}/{repo}/requests/{id}/comments/{comment}:
    parameters: [*tenant, *repo, *requestID, { name: comment, in: path, required: true, schema: { type: string } }]
    delete:
      operationId: deleteRequestComment
      tags: [requests]
      summary: Delete one's own comment or, as an admin, anyone's
      description: A review loses its text, and keeps its verdict.
      x-role: viewer
      responses:
        "204": { description: Deleted. }
        "404": *notFound
        default: *problem
  /api/v1/repos/{tenant}/{repo}/requests/{id}/reviews:
    parameters: *inRequest
    post:
      operationId: reviewRequest
      tags: [requests]
      summary: Approve another's request, or ask for changes
      x-role: editor
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [verdict, commit]
              properties: { verdict: *verdict, commit: &reviewed { type: string, description: The source's commit that the caller looked at. }, text: *requestText }
      responses:
        "200": *aChangeRequest
        "404": *notFound
        "409": *conflict
        "412": *stale
        "413": *tooLarge
        default: *problem
  /api/v1/repos/{tenant}/{repo}/requests/{id}/conflicts:
    parameters: *inRequest
    get:
      operationId: listConflicts
      tags: [requests]
      summary: List an open request's conflicts
      x-role: viewer
      parameters:
        - { name: path, in: query, description: "Only this one. Without it, the conflicts past 16 MiB of text come without hunks.", schema: { type: string } }
      responses:
        "200":
          description: The conflicts between the two commits, by path.
          content:
            application/json:
              schema:
                type: object
                required: [commit, target_commit, conflicts]
                properties:
                  commit: *id
                  target_commit: *id
                  conflicts:
                    type: array
                    items:
                      type: object
                      required: [path, reason]
                      properties:
                        path: { type: string }
                        reason: { type: string }
                        source: &conflictFile
                          type: object
                          description: Absent if that side has no file.
                          required: [path, id, size]
                          properties: { path: { type: string }, id: *id, size: { type: integer, format: int64 } }
                        target: *conflictFile
                        hunks:
                          type: array
                          description: The whole of a text, in stretches that are either `same` or conflict.
                          items: { type: object, properties: { same: { type: string }, source: { type: string }, target: { type: string }, base: { type: string } } }
        "404": *notFound
        "409": *conflict
        default: *problem
  /api/v1/repos/{tenant}/{repo}/requests/{id}/update:
    parameters: *inRequest
    post:
      operationId: updateRequest
      tags: [requests]
      summary: Merge the target into the source, and resolve their conflicts
      x-role: editor
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [commit]
              properties:
                commit: *reviewed
                target_commit: { type: string, description: The one that the conflicts were listed for. Resolutions need it. }
                resolutions:
                  type: array
                  items:
                    type: object
                    required: [path]
                    properties:
                      path: { type: string }
                      side: { type: string, enum: [source, target], description: Takes that side's file whole. }
                      hunks:
                        type: array
                        description: One for each hunk that conflicts. The file keeps its encoding and line endings.
                        items: { type: object, properties: { take: { type: string, enum: [source, target, both], description: "`both` puts the target's lines first." }, text: { type: string } } }
      responses:
        "200": { description: The source's tip., content: *committed }
        <<: *refusedSave
  /api/v1/repos/{tenant}/{repo}/requests/{id}/merge:
    parameters: *inRequest
    post:
      operationId: mergeRequest
      tags: [requests]
      summary: Merge the commit that was reviewed
      description: It answers 412 if the source has moved, and 409 with `conflicts` if it cannot be merged.
      x-role: editor
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [commit]
              properties:
                method: { <<: *mergeMethod, default: merge }
                commit: *reviewed
                message: { type: string }
                delete_branch: { type: boolean, description: "Deletes the source afterwards, unless it has moved, has a lock, or another open request needs it." }
      responses:
        "200":
          description: The target's tip.
          content: { application/json: { schema: { type: object, required: [commit], properties: { commit: *id, branch_deleted: { type: boolean } } } } }
        <<: *refusedSave
  /api/v1/repos/{tenant}/{repo}/requests/{id}/revert:
    parameters: *inRequest
    post:
      operationId: revertRequest
      tags: [requests]
      summary: Undo a merge, and keep what has changed since
      x-role: editor
      requestBody:
        content: { application/json: { schema: { type: object, properties: { propose: { type: boolean, description: "Opens a request, in which conflicts can be resolved." } } } } }
      responses:
        "200": { description: The commit that undoes it., content: *committed }
        "201":
          description: "A request that undoes it, because that was asked for, or the caller may not save on the target."
          content: { application/json: { schema: { type: object, required: [request], properties: { request: *changeRequest } } } }
        <<: *refusedSave

components:
  schemas:
    ChangeRequest:
      type: object
      required: [id, tenant, repo, title, description, author, source, target, state, reviewers, reviews, created, updated, comments]
      properties: *changeRequestFields
    RequestComment:
      type: object
      required: [id, author, time, text]
      properties:
        <<: *remark
        id: { type: string }
        author: { type: string }
        time: *time
        verdict: *verdict
        quote: { type: string, description: The line as it was. }
        outdated: { type: boolean, description: "Its line has changed, or its file is no longer among the changes." }
