tags:
  - { name: search, description: "Names and text, usages, and each node's index." }

paths:
  /api/v1/search:
    get:
      operationId: search
      tags: [search]
      summary: Search the names and text of the files that the caller may read
      parameters:
        - name: q
          in: query
          description: |
            Up to 1,024 bytes of words, "phrases", `prefixes*`, `-exclusions`, `OR`, and the filters `repo:`, `ref:`,
            `path:`, `type:`, `tag:`, `author:`, `after:`, `before:`, `date:` and `locked:`. None is a syntax error.
          schema: { type: string }
        - { name: repo, in: query, description: "Only this repository, as `TENANT/REPOSITORY`.", schema: { type: string } }
        - { name: ref, in: query, description: "The branch, tag or commit to search if `q` names none. By default, each default branch.", schema: { type: string } }
        - { name: prefix, in: query, description: "The last word may be unfinished, unless a space follows it.", schema: { type: boolean } }
        - { name: facets, in: query, description: "Add `facets`, and each hit's author, time, tags and lock.", schema: { type: boolean } }
        - &searchLimit { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 1000, default: 20 } }
        - &searchOffset { name: offset, in: query, description: How many files to pass over., schema: { type: integer, minimum: 0, default: 0 } }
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
                  facets:
                    type: object
                    description: Up to 20 values for each of `repo`, `path`, `type`, `tag`, `author`, `date` and `locked`, counted over all hits.
                    additionalProperties: { type: array, items: { $ref: "#/components/schemas/FacetValue" } }
                  suggestion: { type: string, description: "A query with fewer typos that has hits, if this one has none." }
                  behind: &behind { type: boolean, description: "True if the answer may be incomplete, as while a repository is being indexed." }
        "404": *notFound
        default: *problem
  /api/v1/repos/{tenant}/{repo}/usages/{path}:
    parameters: *atPath
    get:
      operationId: listUsages
      tags: [search]
      x-role: viewer
      summary: List the files that refer to a file, or to a folder or anything in it
      description: They are on the same ref, and outside what is asked about.
      parameters:
        - *ref
        - { name: name, in: query, description: Ask about these entries of the folder instead., schema: { type: array, items: { type: string } } }
        - *searchLimit
        - *searchOffset
      responses:
        "200":
          description: A page of files, by path.
          content:
            application/json:
              schema:
                type: object
                required: [total, usages]
                properties:
                  total: { type: integer }
                  usages: { type: array, items: { $ref: "#/components/schemas/Usage" } }
                  behind: *behind
        "404": *notFound
        default: *problem
  /api/v1/search/nodes:
    get:
      operationId: listIndexes
      tags: [search]
      summary: Read the progress of each node's index
      description: For operators. A node that is down, or does not answer within a second, has no `index`.
      responses:
        "200":
          description: The nodes, by name.
          content:
            application/json:
              schema:
                type: object
                required: [nodes]
                properties:
                  nodes:
                    type: array
                    items:
                      type: object
                      required: [name, up, self]
                      properties:
                        name: { type: string }
                        up: { type: boolean }
                        self: { type: boolean }
                        index: { $ref: "#/components/schemas/IndexProgress" }
        default: *problem
  /api/v1/search/rebuild:
    post:
      operationId: rebuildIndexes
      tags: [search]
      summary: Discard indexes and build them again
      description: For operators, also while the cluster is read-only. Meanwhile searches answer with `behind`.
      parameters:
        - { name: node, in: query, description: "Only this node. By default, all.", schema: { type: string } }
      responses:
        "202":
          description: The nodes that have begun.
          content: { application/json: { schema: { type: object, required: [nodes], properties: { nodes: { type: array, items: { type: string } } } } } }
        "404": *notFound
        default: *problem

components:
  schemas:
    Hit:
      type: object
      required: [repo, ref, path, lines, path_html, fragments]
      properties:
        <<: &foundFile
          repo: { type: string, description: "`TENANT/REPOSITORY`." }
          ref: { type: string }
          path: { type: string }
          document: { type: boolean, description: "True for an office document or PDF, whose lines are those of its text." }
          lines: { type: array, maxItems: 3, items: { $ref: "#/components/schemas/FoundLine" } }
        path_html: &marked { type: string, description: Escaped HTML with the matches in `<mark>`. }
        fragments: { type: array, minItems: 1, maxItems: 3, items: *marked, description: "The lines, or else the path." }
        author: { type: string, description: Of the last change. }
        time: *time
        tags: { type: array, items: { type: string } }
        locked_by: { type: string }
    FoundLine:
      type: object
      required: [number, html]
      properties:
        number: { type: integer, minimum: 1 }
        html: *marked
        where: { type: string, description: "The page, slide or sheet within which `number` counts, or the element that a diagram's label is on." }
    FacetValue:
      type: object
      required: [value, count, filter]
      properties:
        value: { type: string }
        count: { type: integer }
        filter: { type: string, description: "Add this to `q`, after a space, to get those hits." }
    Usage:
      type: object
      required: [repo, ref, path, lines, targets]
      properties:
        <<: *foundFile
        targets:
          type: array
          minItems: 1
          maxItems: 10
          items:
            type: object
            required: [path, by, text]
            properties:
              path: { type: string }
              by: { type: string, enum: [path, name, type, rule, id] }
              text: { type: string, description: The name as the referring file has it. }
    IndexProgress:
      type: object
      required: [state, repos, files, done, pending, unreadable, bytes, lag_ms]
      properties:
        state: { type: string, enum: [current, indexing] }
        repos: { type: integer, description: Those that have files. }
        files: { type: integer, description: On default branches. }
        done: { type: integer, description: Files of the work that is under way. Equal files count once. }
        pending: { type: integer }
        unreadable: { type: integer, description: "Files that storage did not give, or whose LFS object is missing." }
        bytes: { type: integer, format: int64, description: On the node's disk. }
        lag_ms: { type: integer, description: The age of the oldest work. }
