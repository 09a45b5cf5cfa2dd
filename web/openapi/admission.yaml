tags:
  - { name: admission, description: "Which requests were refused or slowed, and by which limit." }

paths:
  /api/v1/admission:
    get:
      operationId: listAllDecisions
      tags: [admission]
      summary: List recent admission decisions about all tenants and users
      description: For operators.
      parameters: &decisionLimit
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 1000, default: 100 } }
      responses:
        "200": &recentDecisions
          description: The refusals and delays that the running nodes remember, latest first.
          content:
            application/json:
              schema:
                type: object
                required: [decisions, silent]
                properties:
                  decisions: { type: array, items: { $ref: "#/components/schemas/AdmissionDecision" } }
                  silent: { description: Nodes that are up but did not answer., type: array, items: { type: string } }
        default: *problem
  /api/v1/tenants/{tenant}/admission:
    parameters:
      - $ref: "#/components/parameters/Tenant"
    get:
      operationId: listDecisions
      tags: [admission]
      summary: List recent admission decisions about a tenant
      x-role: admin
      parameters: *decisionLimit
      responses:
        "200": *recentDecisions
        "404": *notFound
        default: *problem

components:
  schemas:
    AdmissionDecision:
      description: Up to a minute's run of one outcome, by one limit, for one user on one node.
      type: object
      required: [node, user, outcome, limit, count, first, last]
      properties:
        node: { type: string }
        tenant: { description: Absent for requests outside any tenant., type: string }
        tenant_id: { type: string }
        user: { type: string }
        outcome: { type: string, enum: [refused, delayed] }
        limit:
          type: string
          enum: [tenant_requests, tenant_egress, tenant_concurrent, tenant_transfers, user_requests, user_upload, user_download, fair_share, buffers]
        count: { description: "Requests refused, or waits. A long transfer can wait many times.", type: integer }
        first: { type: string, format: date-time }
        last: { type: string, format: date-time }
