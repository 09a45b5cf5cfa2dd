tags:
  - { name: notes, description: "Tags, descriptions and comments. They follow an asset through moves, make no commit, and need no lock." }

paths:
  /api/v1/repos/{tenant}/{repo}/notes/{path}:
    parameters: *atPath
    get:
      operationId: getNotes
      tags: [notes]
      summary: Read an asset's tags, description and comments
      x-role: viewer
      parameters: [*ref]
      responses:
        "200": &notes { description: The notes., content: { application/json: { schema: { $ref: "#/components/schemas/Notes" } } } }
        "404": *notFound
        default: *problem
    patch:
      operationId: describe
      tags: [notes]
      summary: Change an asset's tags or description
      x-role: editor
      parameters: [*branch]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                description: &noteText { type: string, maxLength: 20000 }
                version: { type: integer, description: That of the description which is replaced. }
                add_tags: &tagNames { type: array, maxItems: 50, items: { type: string, minLength: 1, maxLength: 64 }, description: Case does not tell tags apart. }
                remove_tags: *tagNames
      responses:
        "200": *notes
        "404": *notFound
        "412": *stale
        "413": *tooLarge
        default: *problem
  /api/v1/repos/{tenant}/{repo}/comments/{path}:
    parameters: *atPath
    post:
      operationId: addComment
      tags: [notes]
      summary: Comment on an asset
      x-role: viewer
      parameters: [*branch]
      requestBody: &commentText
        required: true
        content: { application/json: { schema: { type: object, required: [text], properties: { text: *noteText } } } }
      responses:
        "201": &aComment { description: The comment., content: { application/json: { schema: { $ref: "#/components/schemas/Comment" } } } }
        "404": *notFound
        "413": *tooLarge
        default: *problem
    patch:
      operationId: editComment
      tags: [notes]
      summary: Change one's own comment
      x-role: viewer
      parameters: &ofComment [*branch, { name: id, in: query, required: true, schema: { type: string } }]
      requestBody: *commentText
      responses:
        "200": *aComment
        "404": *notFound
        "413": *tooLarge
        default: *problem
    delete:
      operationId: deleteComment
      tags: [notes]
      summary: Delete one's own comment or, as an admin, anyone's
      x-role: viewer
      parameters: *ofComment
      responses:
        "204": { description: Deleted. }
        "404": *notFound
        default: *problem
  /api/v1/repos/{tenant}/{repo}/tags:
    parameters: *inRepo
    get:
      operationId: listTags
      tags: [notes]
      summary: List the tags in use, with the assets that have them
      x-role: viewer
      parameters:
        - *ref
        - { name: path, in: query, description: Only assets at or under this path., schema: { type: string } }
      responses:
        "200":
          description: The tags, by name.
          content:
            application/json:
              schema:
                type: object
                required: [tags]
                properties:
                  tags:
                    type: array
                    items: { type: object, required: [name, paths], properties: { name: { type: string }, paths: { type: array, items: { type: string } } } }
        "404": *notFound
        default: *problem

components:
  schemas:
    Notes:
      type: object
      required: [tags, description, version, comments]
      properties:
        tags: *tagNames
        description: *noteText
        version: { type: integer, description: It grows with each change of the description. }
        comments: { type: array, description: Oldest first., items: { $ref: "#/components/schemas/Comment" } }
    Comment:
      type: object
      required: [id, author, time, text]
      properties: { id: { type: string }, author: { type: string }, time: *time, text: *noteText, edited: *time }
