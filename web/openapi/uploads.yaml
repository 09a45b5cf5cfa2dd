tags:
  - { name: uploads, description: "Large files in parts, through any nodes." }

paths:
  /api/v1/repos/{tenant}/{repo}/uploads:
    parameters: *inRepo
    post:
      operationId: startUpload
      tags: [uploads]
      summary: Begin an upload that can be resumed
      description: |
        Only its user sees it. A commit saves it with `{"op": "put", "path": ..., "upload": ID}`, which ends it
        unless the commit is refused. It is deleted a day after its last part.
      x-role: editor
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: object, required: [size], properties: { size: &uploadBytes { type: integer, format: int64, minimum: 0 } } }
      responses:
        "201": { description: The upload., content: &anUpload { application/json: { schema: { $ref: "#/components/schemas/Upload" } } } }
        "404": *notFound
        "413": *tooLarge
        default: *problem
  /api/v1/repos/{tenant}/{repo}/uploads/{id}:
    parameters:
      - $ref: "#/components/parameters/Tenant"
      - $ref: "#/components/parameters/Repo"
      - { name: id, in: path, required: true, schema: { type: string } }
    get:
      operationId: getUpload
      tags: [uploads]
      summary: Ask how far an upload has come
      x-role: editor
      responses:
        "200": { description: The upload., content: *anUpload }
        "404": *notFound
        default: *problem
    put:
      operationId: appendUpload
      tags: [uploads]
      summary: Add the next part
      description: A part that is answered is on disk, and one that breaks off adds nothing. Parts of 8 to 64 MiB work best.
      x-role: editor
      parameters:
        - { name: offset, in: query, required: true, description: "The upload's `offset`. Any other is a 409.", schema: *uploadBytes }
      requestBody:
        content: { "*/*": { schema: { type: string, format: binary } } }
      responses:
        "200": { description: "The upload, with its new offset.", content: *anUpload }
        "404": *notFound
        "409": *conflict
        default: *problem
    delete:
      operationId: cancelUpload
      tags: [uploads]
      summary: Cancel an upload
      x-role: editor
      responses:
        "204": { description: It is gone. }
        "404": *notFound
        default: *problem
  /api/v1/repos/{tenant}/{repo}/commits:
    post:
      responses:
        "200": &lastPut
          content: { application/json: { schema: { properties: { id: { type: string, description: The id of the last put's content. } } } } }
        "201": *lastPut

components:
  schemas:
    Upload:
      type: object
      required: [id, size, offset]
      properties:
        id: { type: string }
        size: *uploadBytes
        offset: { <<: *uploadBytes, description: How many bytes have arrived. }
    Change:
      properties:
        upload: { type: string, description: "For `put`, in place of `content`: the id of an upload that is complete." }
