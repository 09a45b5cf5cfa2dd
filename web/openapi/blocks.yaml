tags:
  - { name: blocks, description: "Sharing domains of large-file blocks, collecting them, and the scrub. For operators only." }

paths:
  /api/v1/blocks/domains:
    get:
      operationId: listDomains
      tags: [blocks]
      summary: List the domains that have blocks or are shared
      parameters:
        - { name: q, in: query, description: "A part of a domain's name, or of a member's.", schema: { type: string } }
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 1000, default: 50 } }
        - { name: cursor, in: query, schema: { type: string } }
      responses:
        "200":
          description: A page of them, by name.
          content:
            application/json:
              schema:
                type: object
                required: [domains, sharing]
                properties:
                  sharing: { type: boolean, description: "Whether this node has `--allow-block-sharing`." }
                  next: { type: string }
                  domains:
                    type: array
                    items:
                      type: object
                      required: [name, shared, members, stored, quarantined, frozen]
                      properties:
                        name: { type: string, description: "`shared-` and the name in the policies, or `tenant-` and a tenant's id." }
                        shared: { type: boolean }
                        members: &domainMembers { type: array, items: { type: string }, description: The tenants whose new blocks go there. }
                        stored: &packTally { $ref: "#/components/schemas/PackTally" }
                        quarantined: *packTally
                        frozen: { type: boolean, description: "It is being collected, and no tenant can join or leave." }
        default: *problem
  /api/v1/blocks/receipts:
    get:
      operationId: listReceipts
      tags: [blocks]
      summary: List the open receipts and the last 100 closed ones
      responses:
        "200":
          description: The latest first.
          content:
            application/json:
              schema: { type: object, required: [receipts], properties: { receipts: { type: array, items: { $ref: "#/components/schemas/Receipt" } } } }
        default: *problem
    post:
      operationId: collectBlocks
      tags: [blocks]
      summary: Put the packs that no repository needs into quarantine
      description: One collection, restore or purge runs at a time. It goes on if the caller hangs up.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                domain: { type: string, description: "Without it, all." }
                window: { type: integer, format: int32, minimum: 0, default: 604800, description: The seconds before they can be purged. }
      responses:
        "201": &aReceiptStep
          description: The receipt, once the step has ended or after 10 s. If it is still `collecting`, `restoring` or `purging`, ask again. A step that failed has `error`.
          content: &aReceipt { application/json: { schema: { $ref: "#/components/schemas/Receipt" } } }
        "404": *notFound
        "409": *conflict
        default: *problem
  /api/v1/blocks/receipts/{id}:
    parameters: &ofReceipt [{ name: id, in: path, required: true, schema: { type: string } }]
    get:
      operationId: getReceipt
      tags: [blocks]
      summary: Read a receipt
      responses:
        "200": { description: The receipt., content: *aReceipt }
        "404": *notFound
        default: *problem
  /api/v1/blocks/receipts/{id}/restore:
    parameters: *ofReceipt
    post:
      operationId: restoreBlocks
      tags: [blocks]
      summary: Take a receipt's packs out of quarantine
      responses: &receiptClosed
        "200": *aReceiptStep
        "404": *notFound
        "409": *conflict
        default: *problem
  /api/v1/blocks/receipts/{id}/purge:
    parameters: *ofReceipt
    post:
      operationId: purgeBlocks
      tags: [blocks]
      summary: Delete a receipt's packs for good
      description: Before `until` it is a 409. Packs that a repository needs by now are restored instead.
      responses: *receiptClosed
  /api/v1/blocks/scrub:
    get:
      operationId: getScrub
      tags: [blocks]
      summary: Read the state of the scrub, and the damage that it has found
      responses:
        "200": &aScrub { description: The running or last pass., content: { application/json: { schema: { $ref: "#/components/schemas/Scrub" } } } }
        default: *problem
    post:
      operationId: startScrub
      tags: [blocks]
      summary: Begin a pass now, unless one is running
      responses:
        "202": *aScrub
        default: *problem

components:
  schemas:
    PackTally:
      type: object
      required: [packs, bytes]
      properties: { packs: { type: integer }, bytes: { type: integer, format: int64 } }
    Receipt:
      type: object
      required: [id, state, actor, time, until, domains, quarantined, restored, deleted]
      properties:
        id: { type: string }
        state: { type: string, enum: [collecting, quarantined, purging, purged, restoring, restored, empty, failed] }
        domain: { type: string, description: The one that was asked for. Absent for all. }
        actor: { type: string }
        time: { type: string, format: date-time }
        until: { type: string, format: date-time, description: The end of the restore window. }
        domains:
          type: array
          description: Those that had packs to spare.
          items:
            type: object
            required: [name, members, quarantined]
            properties: { name: { type: string }, members: *domainMembers, quarantined: *packTally }
        quarantined: *packTally
        restored: *packTally
        deleted: *packTally
        closed_by: { type: string }
        error: { type: string, description: Why the last step did not end. }
    Scrub:
      type: object
      required: [running, objects, bytes, damage]
      properties:
        running: { type: boolean }
        node: { type: string }
        started: { type: string, format: date-time }
        finished: { type: string, format: date-time }
        objects: { type: integer, description: The large files read so far. }
        bytes: { type: integer, format: int64 }
        after: { type: string, description: The last repository that a running pass is done with. }
        damage:
          type: array
          items:
            type: object
            required: [tenant, repo, in_trash, found, objects, files]
            properties:
              tenant: { type: string }
              repo: { type: string }
              in_trash: { type: boolean }
              found: { type: string, format: date-time }
              objects: { type: integer, description: The number of damaged large files. }
              files:
                type: array
                maxItems: 100
                items:
                  type: object
                  required: [oid, problem]
                  properties:
                    oid: { type: string }
                    problem: { type: string }
                    path: { type: string, description: Absent if no commit has it. }
                    ref: { type: string, description: A branch or tag that has it now. Absent for an old version. }
                    commit: { type: string }
