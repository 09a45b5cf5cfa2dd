tags:
  - { name: audit, description: "Sign-ins, refusals, changes of access and policy, and forced unlocks." }

paths:
  /api/v1/audit:
    get:
      operationId: listAudit
      tags: [audit]
      summary: Read or export the whole audit trail, newest first
      description: For operators.
      parameters: &auditFilter
        - { name: kind, in: query, schema: &auditKind { type: string, enum: [sign-in, refusal, access, policy, unlock] } }
        - { name: action, in: query, schema: { type: string } }
        - { name: actor, in: query, schema: { type: string } }
        - { name: tenant, in: query, schema: { type: string } }
        - { name: q, in: query, description: "Text in any field, whatever its case.", schema: { type: string } }
        - { name: since, in: query, description: "A time (RFC 3339), or the first day in UTC.", schema: { type: string } }
        - { name: until, in: query, description: "A time that is left out, or the last day in UTC.", schema: { type: string } }
        - { name: export, in: query, description: "All that passes the filters, as one file. `limit` does not apply.", schema: { type: string, enum: [json, csv] } }
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 1000, default: 100 } }
        - $ref: "#/components/parameters/Cursor"
      responses: &auditAnswers
        "200":
          description: A page or, with `export`, a file.
          content:
            application/json:
              schema:
                oneOf:
                  - type: object
                    required: [entries]
                    properties:
                      entries: &auditEntries { type: array, items: { $ref: "#/components/schemas/AuditEntry" } }
                      next: { type: string }
                  - *auditEntries
            text/csv: { schema: { type: string } }
        "400": *problem
        "403": *problem
        default: *problem
  /api/v1/tenants/{tenant}/audit:
    parameters: [$ref: "#/components/parameters/Tenant"]
    get:
      operationId: listTenantAudit
      tags: [audit]
      summary: Read or export a tenant's audit trail, newest first
      x-role: admin
      parameters: *auditFilter
      responses: *auditAnswers

components:
  schemas:
    AuditEntry:
      type: object
      required: [id, time, kind, action, count]
      additionalProperties: false
      properties:
        id: { type: string }
        time: *time
        kind: *auditKind
        action: { type: string, description: "Such as `member.add`. For a refusal, its code." }
        actor: { type: string, description: Absent if the caller is not known. }
        tenant: { type: string }
        target: { type: string, description: "The user, file or call that the action was aimed at." }
        detail: { type: string }
        address: { type: string, description: Where the request came from. }
        node: { type: string }
        count: { type: integer, description: "How often a refusal happened, the last time at `time`. Otherwise 1." }
