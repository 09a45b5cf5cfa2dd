paths:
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
                revision: { type: integer, description: "If given, the change is made only while the policy has this revision." }
      responses:
        "200": { description: The tenant., content: *aTenant }
        "403": { description: "`forbidden`: the caller is no operator.", content: *aProblem }
        "412": { description: "`version_mismatch`: the policy has another revision.", content: *aProblem }
        default: *problem

components:
  schemas:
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
        revision: { type: integer, description: It grows with each change of the policy. }
        retained_bytes: { type: integer, format: int64, description: "The sizes of its distinct file contents. Only when one tenant is read or changed." }
