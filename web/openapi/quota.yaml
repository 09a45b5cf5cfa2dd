paths:
  /api/v1/repos/{tenant}/{repo}/old-versions:
    parameters: *inRepo
    get:
      operationId: listOldVersions
      tags: [uploads]
      summary: List the large files that no branch or tag has now
      description: These are what a purge with the same selection would delete.
      x-role: admin
      parameters:
        - { name: path, in: query, schema: &oldPath { type: string, description: Only versions that were never outside this file or folder. } }
        - { name: before, in: query, schema: &oldBefore { type: string, format: date-time, description: Only versions that were last saved before this. } }
        - name: uncommitted
          in: query
          schema: &oldUncommitted { type: boolean, description: "Also objects that were uploaded and are in no commit, whatever `path` and `before` say." }
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 10000, default: 100 } }
      responses:
        "200": { description: The old versions., content: &someOldVersions { application/json: { schema: { $ref: "#/components/schemas/OldVersions" } } } }
        "404": *notFound
        default: *problem
  /api/v1/repos/{tenant}/{repo}/old-versions/purge:
    parameters: *inRepo
    post:
      operationId: purgeOldVersions
      tags: [uploads]
      summary: Delete old versions of large files for good
      description: History keeps their pointers. Their bytes leave the tenant's `retained_bytes` at once, unless another of its repositories has them.
      x-role: admin
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: object, properties: { path: *oldPath, before: *oldBefore, uncommitted: *oldUncommitted } }
      responses:
        "200": { description: The versions that were deleted., content: *someOldVersions }
        "404": *notFound
        default: *problem

components:
  schemas:
    OldVersions:
      type: object
      required: [versions, count, bytes]
      properties:
        count: { type: integer, description: Of all that were selected. }
        bytes: { type: integer, format: int64, description: Of all that were selected. }
        versions:
          type: array
          description: The largest of them.
          items:
            type: object
            required: [oid, size]
            properties:
              oid: { type: string }
              size: { type: integer, format: int64 }
              path: { type: string, description: Where it was last saved. Absent if it is in no commit. }
              saved: { type: string, format: date-time }
