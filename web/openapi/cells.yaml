paths:
  /api/v1/cells:
    get:
      operationId: listCells
      tags: [cluster]
      summary: Ask every cell how it is
      description: |
        For operators. Any node answers for any cell's tenants. A call that names no tenant is answered
        by the cell that its credentials name, unless the header `Cairn-Cell` asks for another.
      responses:
        "200":
          description: The cells by name, and the names that two of them have claimed.
          content:
            application/json:
              schema:
                type: object
                required: [cells, conflicts, shared_sign_on]
                properties:
                  cells: { type: array, items: { $ref: "#/components/schemas/Cell" } }
                  conflicts:
                    type: array
                    items:
                      type: object
                      required: [tenant, cells]
                      properties: { tenant: { type: string }, cells: { type: array, items: { type: string } } }
                  shared_sign_on: { type: boolean, description: "Whether this cell has a `--cell-secret`, by which a sign-on holds in the others." }
        default: &problem { $ref: "#/components/responses/Problem" }
  /api/v1/cells/{name}:
    parameters: [{ name: name, in: path, required: true, description: "The cell's name, or its cluster's id.", schema: { type: string } }]
    delete:
      operationId: forgetCell
      tags: [cluster]
      summary: Take a cell that is gone out of the directory
      description: For operators. Its tenants' names become free. If the cell comes back, it publishes them again.
      responses:
        "200":
          description: The directory has no such cell now.
          content:
            application/json:
              schema: { type: object, required: [forgotten], properties: { forgotten: { type: boolean, description: Whether it had one. } } }
        "409": { $ref: "#/components/responses/Conflict" }
        default: *problem
  /api/v1/cells/{name}/tenants:
    parameters: [{ name: name, in: path, required: true, description: The cell's name., schema: { type: string } }]
    get:
      operationId: listCellTenants
      tags: [cluster]
      summary: List a cell's tenants
      description: For operators. Of a cell that is down, they are the last that it published.
      responses:
        "200":
          description: The tenants, by name.
          content:
            application/json:
              schema: { type: object, required: [tenants], properties: { tenants: { type: array, items: { $ref: "#/components/schemas/Whereabouts" } } } }
        "404": { $ref: "#/components/responses/NotFound" }
        default: *problem

components:
  schemas:
    Problem:
      properties:
        code:
          enum: [cell_unavailable]
    Whereabouts:
      type: object
      description: A tenant as the directory knows it.
      required: [id, name, state, cell]
      properties:
        id: { type: string }
        name: { type: string }
        state: { type: string, enum: [active, suspended, deleted, erasing] }
        cell: { type: string }
        role: { type: string, enum: [guest, viewer, editor, admin], description: Only in a user's list. }
    Cell:
      type: object
      required: [name, id, nodes, self, up, unknown, completed, ignored, tenants]
      properties:
        name: { type: string }
        id: { type: string, description: Its cluster's. }
        nodes:
          type: array
          description: Those that are up or, if the cell is down, were last.
          items:
            type: object
            required: [name, url, version]
            properties: { name: { type: string }, url: { type: string }, version: { type: string } }
        self: { type: boolean, description: It is the cell that answers. }
        up: { type: boolean, description: One of its nodes has just answered and can read its git directory. }
        problem: { type: string, description: Why it is not up. }
        unknown: { type: boolean, description: "It could not be asked, because this node has no connection to NATS." }
        completed: { type: boolean, description: "All its entries are in JetStream. If not, it is asked for each." }
        ignored: { type: boolean, description: "Another cluster has its name, and no request is sent to it." }
        tenants: { type: integer }
