tags:
  - { name: search, description: Names and text on default branches. }

paths:
  /api/v1/search:
    get:
      operationId: search
      tags: [search]
      summary: Search the names and text of the files that the caller may read
      parameters:
        - { name: q, in: query, description: "Words and quoted phrases, all of which must occur. Up to 1,024 bytes.", schema: { type: string } }
        - { name: repo, in: query, description: "Only this repository, as `TENANT/REPOSITORY`.", schema: { type: string } }
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 1000, default: 20 } }
        - { name: offset, in: query, description: How many hits to pass over., schema: { type: integer, minimum: 0, default: 0 } }
      responses:
        "200":
          description: A page of hits, best first.
          content:
            application/json:
              schema:
                type: object
                required: [total, hits]
                properties:
                  total: { type: integer }
                  hits: { type: array, items: { $ref: "#/components/schemas/Hit" } }
                  behind: { type: boolean, description: "True if the answer may be incomplete, as while a repository is being indexed." }
        "404": *notFound
        default: *problem

components:
  schemas:
    Hit:
      type: object
      required: [repo, ref, path, fragments]
      properties:
        repo: { type: string, description: "`TENANT/REPOSITORY`." }
        ref: { type: string }
        path: { type: string }
        fragments:
          type: array
          minItems: 1
          maxItems: 3
          items: { type: string }
          description: Matching lines, or else the path, as escaped HTML with the matches in `<mark>`.
