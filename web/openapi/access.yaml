paths:
  /api/v1/tenants/{tenant}/groups:
    parameters: [&tenant { $ref: "#/components/parameters/Tenant" }]
    get:
      operationId: listGroups
      tags: [tenants]
      summary: List a tenant's groups
      x-role: viewer
      responses:
        "200":
          description: The groups, by name.
          content:
            application/json:
              schema: { type: object, required: [groups], properties: { groups: { type: array, items: &group { $ref: "#/components/schemas/Group" } } } }
        "404": &notFound { $ref: "#/components/responses/NotFound" }
        default: &problem { $ref: "#/components/responses/Problem" }
    post:
      operationId: createGroup
      tags: [tenants]
      summary: Make a group
      x-role: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name]
              properties:
                name: { type: string }
                role: &groupRole { type: string, enum: ["", viewer, editor, admin], description: What it gives in the whole tenant. Empty is nothing. }
                members: &members { type: array, items: { type: string }, description: Users' names. They need not be members of the tenant. }
                claims: &claims { type: array, items: { type: string }, description: Groups as the identity provider names them. Their users belong to this group too. }
      responses:
        "201": &aGroup { description: The group., content: { application/json: { schema: *group } } }
        "404": *notFound
        "409": &conflict { $ref: "#/components/responses/Conflict" }
        "413": &full { description: "`too_large`: the tenant's groups and repository roles would take over 4 MiB.", content: { application/problem+json: { schema: { $ref: "#/components/schemas/Problem" } } } }
        default: *problem
  /api/v1/tenants/{tenant}/groups/{group}:
    parameters: [*tenant, &groupName { name: group, in: path, required: true, schema: { type: string } }]
    put:
      operationId: setGroup
      tags: [tenants]
      summary: Make or change a group
      description: What is left out stays as it is. A list that is sent replaces the old one.
      x-role: admin
      requestBody:
        content: { application/json: { schema: { type: object, properties: { role: *groupRole, members: *members, claims: *claims } } } }
      responses:
        "200": *aGroup
        "404": *notFound
        "409": *conflict
        "413": *full
        default: *problem
    delete:
      operationId: deleteGroup
      tags: [tenants]
      summary: Delete a group and the roles that it gave
      x-role: admin
      responses:
        "204": { description: It is gone. }
        "404": *notFound
        default: *problem
  /api/v1/tenants/{tenant}/groups/{group}/members/{user}:
    parameters: [*tenant, *groupName, &userName { name: user, in: path, required: true, schema: { type: string } }]
    put:
      operationId: addToGroup
      tags: [tenants]
      summary: Add a user to a group
      x-role: admin
      responses:
        "204": { description: They are in it. }
        "404": *notFound
        "413": *full
        default: *problem
    delete:
      operationId: removeFromGroup
      tags: [tenants]
      summary: Take a user out of a group
      x-role: admin
      responses:
        "204": { description: The group no longer lists them. }
        "404": *notFound
        default: *problem
  /api/v1/tenants/{tenant}/roles:
    parameters: [*tenant]
    get:
      operationId: listAllRoles
      tags: [tenants]
      summary: List the roles in all of a tenant's repositories
      x-role: admin
      responses:
        "200":
          description: The roles, by repository.
          content:
            application/json:
              schema:
                type: object
                required: [roles]
                properties:
                  roles:
                    type: array
                    items:
                      type: object
                      required: [repo_id, role]
                      properties:
                        repo_id: { type: string }
                        repo: { type: string, description: Absent while the repository is in the trash. }
                        user: { type: string }
                        group: { type: string }
                        role: &role { $ref: "#/components/schemas/Role" }
        "404": *notFound
        default: *problem
  /api/v1/repos/{tenant}/{repo}/roles:
    parameters: [*tenant, &repo { $ref: "#/components/parameters/Repo" }]
    get:
      operationId: listRoles
      tags: [repositories]
      summary: List the roles that were given in a repository
      x-role: admin
      responses:
        "200":
          description: Those of groups, then those of users. Roles in the whole tenant are not listed.
          content:
            application/json:
              schema: { type: object, required: [roles], properties: { roles: { type: array, items: &grant { $ref: "#/components/schemas/Grant" } } } }
        "404": *notFound
        default: *problem
  /api/v1/repos/{tenant}/{repo}/roles/users/{user}:
    parameters: [*tenant, *repo, *userName]
    put:
      operationId: setUserRole
      tags: [repositories]
      summary: Give a user a role in a repository
      description: The user need not be a member of the tenant. Of all their roles, the highest counts.
      x-role: admin
      requestBody: &roleBody
        required: true
        content: { application/json: { schema: { type: object, required: [role], properties: { role: *role } } } }
      responses: &granted
        "200": { description: The role., content: { application/json: { schema: *grant } } }
        "404": *notFound
        "413": *full
        default: *problem
    delete:
      operationId: removeUserRole
      tags: [repositories]
      summary: Take a user's role in a repository away
      x-role: admin
      responses: &revoked
        "204": { description: The role is gone. Any other that they have stays. }
        "404": *notFound
        default: *problem
  /api/v1/repos/{tenant}/{repo}/roles/groups/{group}:
    parameters: [*tenant, *repo, *groupName]
    put:
      operationId: setGroupRole
      tags: [repositories]
      summary: Give a group a role in a repository
      x-role: admin
      requestBody: *roleBody
      responses: *granted
    delete:
      operationId: removeGroupRole
      tags: [repositories]
      summary: Take a group's role in a repository away
      x-role: admin
      responses: *revoked

components:
  schemas:
    Group:
      type: object
      required: [name, members, claims]
      properties: { name: { type: string }, role: *role, members: *members, claims: *claims }
    Grant:
      type: object
      description: A role in one repository. It has either `user` or `group`.
      required: [role]
      properties: { user: { type: string }, group: { type: string }, role: *role }
