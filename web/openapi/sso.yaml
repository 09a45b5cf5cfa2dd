paths:
  /api/v1/sso:
    get:
      operationId: getSignOn
      tags: [session]
      summary: Learn whether, and where, a browser can sign on through a provider
      security: []
      responses:
        "200":
          description: The provider.
          content:
            application/json:
              schema:
                type: object
                required: [enabled]
                properties:
                  enabled: { type: boolean }
                  name: { type: string }
                  start: { type: string, description: "Where to send a browser. Add `return`, a page relative to Cairn's root." }
        default: *problem
  /api/v1/users/{name}/identity:
    parameters: [$ref: "#/components/parameters/User"]
    put:
      operationId: linkIdentity
      tags: [users]
      summary: Make a subject of the provider sign on as this user
      description: For operators. Whoever had the subject loses it, and the sessions of both end.
      requestBody:
        required: true
        content: { application/json: { schema: { type: object, required: [subject], properties: { subject: { type: string, maxLength: 255 } } } } }
      responses:
        "200": { description: The user., content: *user }
        "404": *notFound
        "409": { $ref: "#/components/responses/Conflict" }
        default: *problem
    delete:
      operationId: unlinkIdentity
      tags: [users]
      summary: Take a user's identity away
      description: For operators. Its next sign-on makes a new user.
      responses:
        "204": { description: The user has no identity. }
        "404": *notFound
        default: *problem

components:
  schemas:
    User:
      properties:
        identity:
          type: object
          description: Only for a user who signs on through a provider.
          required: [issuer, subject]
          properties: { issuer: { type: string }, subject: { type: string } }
    Problem: { properties: { code: { enum: [provider_unavailable] } } }
