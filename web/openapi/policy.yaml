paths:
  /api/v1/tenants:
    get:
      operationId: findTenants
      tags: [tenants]
      summary: List all tenants, deleted ones too
      description: For operators.
      parameters:
        - { name: q, in: query, description: "Part of the name or sharing domain, in any case.", schema: { type: string } }
        - { name: state, in: query, schema: { type: string, enum: [active, suspended, deleted, erasing] } }
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 10000, default: 100 } }
        - *cursor
      responses:
        "200":
          description: A page of tenants, by name.
          content:
            application/json:
              schema:
                type: object
                required: [tenants, total]
                properties:
                  tenants: { type: array, items: { $ref: "#/components/schemas/Tenant" } }
                  total: { type: integer, description: How many match. }
                  next: *next
        default: *problem
  /api/v1/tenants/{tenant}:
    patch:
      operationId: updateTenant
      tags: [tenants]
      summary: Change a tenant's policy
      description: For operators. Fields that are left out stay. The change holds on every node from the next request on.
      x-role: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                state: { type: string, enum: [active, suspended] }
                cell: { type: string, nullable: true, description: "The cell that serves the tenant. Any other refuses it. This moves no data." }
                domain: { type: string, nullable: true, description: "The sharing domain of its large-file blocks, or empty for none." }
                max_retained_bytes: &newCeiling { type: integer, format: int64, minimum: 0, maximum: 9007199254740991, nullable: true, description: 0 or null lifts the ceiling. }
                max_file_bytes: *newCeiling
                max_concurrent: *newCeiling
                max_requests: *newCeiling
                max_egress_bytes: *newCeiling
                max_transfers: *newCeiling
                style: { type: string, nullable: true, description: "The name of its default style, or empty for none." }
                styles_from: { type: object, nullable: true, additionalProperties: { type: string }, description: "A style's name under each version of Cairn, such as 2.1, from which it applies. It replaces all that the tenant has." }
                revision: { type: integer, description: "If given, the change is made only while the policy has this revision." }
      responses:
        "200": { description: The tenant., content: *aTenant }
        "403": { description: "`forbidden`: the caller is no operator.", content: *aProblem }
        "412": { description: "`version_mismatch`: the policy has another revision.", content: *aProblem }
        default: *problem
    delete:
      operationId: deleteTenant
      tags: [tenants]
      summary: Delete a tenant
      description: For operators. Its members lose it at once. It can be restored until `erase_after`, and then all its data is removed.
      x-role: admin
      responses:
        "200": { description: The deleted tenant., content: *aTenant }
        default: *problem
  /api/v1/tenants/{tenant}/restore:
    parameters: [*tenant]
    post:
      operationId: restoreTenant
      tags: [tenants]
      summary: Bring a deleted tenant back as it was
      description: For operators.
      x-role: admin
      responses:
        "200": { description: The tenant., content: *aTenant }
        "409": { description: "`conflict`: it is not deleted, or is being erased.", content: *aProblem }
        default: *problem
  /api/v1/tenants/{tenant}/erase:
    parameters: [*tenant]
    post:
      operationId: eraseTenant
      tags: [tenants]
      summary: Erase a deleted tenant without waiting
      description: For operators. The tenant answers 404 once its data is gone, and its name is then free.
      x-role: admin
      responses:
        "202": { description: It can no longer be restored., content: *aTenant }
        "409": { description: "`conflict`: it is not deleted.", content: *aProblem }
        default: *problem
  /api/v1/tenants/{tenant}/usage:
    parameters: [*tenant]
    get:
      operationId: getUsage
      tags: [tenants]
      summary: Read what a tenant has used over time
      x-role: admin
      parameters:
        - { name: days, in: query, description: "Up to 7 come by the hour, and more by the day (UTC).", schema: { type: integer, minimum: 1, maximum: 400, default: 1 } }
      responses:
        "200":
          description: One point for each step, oldest first. The last is the present one.
          content:
            application/json:
              schema:
                type: object
                required: [step_seconds, points]
                properties:
                  step_seconds: { type: integer }
                  points: { type: array, items: { $ref: "#/components/schemas/UsagePoint" } }
        default: *problem

components:
  schemas:
    UsagePoint:
      type: object
      required: [time, requests, refusals, bytes_in, bytes_out, retained_bytes]
      properties:
        time: { type: string, format: date-time, description: When the step begins. }
        requests: &amount { type: integer, format: int64 }
        refusals: { type: integer, format: int64, description: The requests that admission refused. }
        bytes_in: *amount
        bytes_out: *amount
        retained_bytes: { type: integer, format: int64, description: As last measured. }
    Problem:
      properties:
        code:
          enum: [tenant_suspended, wrong_cell]
    Tenant:
      required: [domain, max_retained_bytes, max_file_bytes, max_concurrent, max_requests, max_egress_bytes, max_transfers, revision]
      properties:
        state: { enum: [suspended, deleted, erasing] }
        cell: { description: The cell that serves it. }
        domain: { type: string, description: "The sharing domain of its large-file blocks, or empty." }
        max_retained_bytes: { type: integer, format: int64, description: "The quota. Here and in the other ceilings, 0 is none." }
        max_file_bytes: { type: integer, format: int64, description: The size of one file. }
        max_concurrent: { type: integer, format: int64, description: Operations at once. }
        max_requests: { type: integer, format: int64, description: Requests a second. }
        max_egress_bytes: { type: integer, format: int64, description: Bytes sent a second. }
        max_transfers: { type: integer, format: int64, description: Uploads and downloads at once. }
        moving_to: { type: string, description: The cell that it is moving to. It is read-only meanwhile. }
        erase_after: { type: string, format: date-time, description: When a deleted tenant's data is removed. }
        restores_to: { type: string, enum: [active, suspended], description: The state that a deleted tenant had. }
        revision: { type: integer, description: It grows with each change of the policy. }
        retained_bytes: { type: integer, format: int64, description: "The sizes of its distinct file contents. Only when one tenant is read or changed, and absent if its storage cannot be read." }
